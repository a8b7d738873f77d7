"""The types that cross between the game, the core and files. Imports nothing else of ours."""

# wire.gd has the same number. Raise both when a change needs the other side to know of it.
PROTOCOL = 8
