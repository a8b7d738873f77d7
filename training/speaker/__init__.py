"""Train the Speaker."""
