"""Build the runtime that the addon and exported games carry."""
