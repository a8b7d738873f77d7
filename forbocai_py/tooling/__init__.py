"""What the commands that play a project share: finding Godot, and JUnit reports."""
