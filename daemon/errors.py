"""The error that this package raises for bad input."""


class InputError(Exception):
    """A setting or argument is wrong. The message names the place and the mend."""
