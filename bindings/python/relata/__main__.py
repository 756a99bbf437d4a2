"""`python -m relata` is the command."""

from .command import main

main()
