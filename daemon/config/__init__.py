"""The typed settings, and the reading of the site's file."""
