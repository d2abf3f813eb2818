"""The daemon on a bundled clip of a rendered yard."""
