"""The thermal mode: substation equipment as an infrared camera shows it."""
