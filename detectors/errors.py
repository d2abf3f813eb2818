"""The error that this package raises for bad input."""


class DetectorError(Exception):
    """A picture, data set or model cannot be used. The message names the file and the mend."""
