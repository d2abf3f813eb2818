"""The supervisor: runs the processes, ages every switch, and records what happens."""
