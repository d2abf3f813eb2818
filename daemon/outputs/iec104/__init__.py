"""The IEC 60870-5-104 outstation. It needs the `iec104` extra."""
