"""`python -m daemon` is the `bladewatch` command."""

from daemon.cli import main

main()
