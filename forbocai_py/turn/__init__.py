"""The steps of a turn: laws, decide, validate, update, recall, speak and store."""
