"""Conditions, effects, laws, matching and Bridge rules. Pure: no I/O and no clock."""
