"""What the Godot editor asks of the core while no game is playing."""
