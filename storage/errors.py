"""The error that this package raises for bad input."""


class StorageError(Exception):
    """A database or backup cannot be used. The message names the place and the mend."""
