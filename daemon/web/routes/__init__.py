"""The API, one module for each topic."""
