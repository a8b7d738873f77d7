"""Language and embedding models: getting them, loading them and sharing them between agents."""
