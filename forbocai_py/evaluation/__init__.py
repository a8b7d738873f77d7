"""Measure agents through the public API: what `forbocai eval` runs."""
