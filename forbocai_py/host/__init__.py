"""Godot's side of the core: JSON-RPC 2.0, a line a message. See docs/architecture.md."""
