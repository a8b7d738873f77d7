"""The Cloud Brain: a server that a studio runs for its games."""
