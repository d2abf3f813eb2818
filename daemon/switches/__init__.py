"""Pure logic, with time passed in: from sightings of poles to a switch's position and quality."""
