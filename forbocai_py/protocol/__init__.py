"""The types that cross between the game, the core and files. Imports nothing else of ours."""
