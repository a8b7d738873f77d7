"""Train the Reader."""
