"""The speed benchmarks that scripts/benchmark.py runs."""
