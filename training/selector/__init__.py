"""Train the Selector."""
