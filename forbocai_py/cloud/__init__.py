"""The Cloud Brain as games and publishers see it. Only games that use it are exported with it."""
