"""What agents store: the database, its save files, and the recall of memories."""
