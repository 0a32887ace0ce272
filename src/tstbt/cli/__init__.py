"""The tstbt command."""
