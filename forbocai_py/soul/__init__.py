"""Souls: a character as one file, to be signed, shared, imported and merged."""
