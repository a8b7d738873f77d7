"""The `forbocai` command."""
