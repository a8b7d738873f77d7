"""Word a line whose `Plan` code has settled: as it is written, or by a local or a remote model."""
