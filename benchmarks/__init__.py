"""Benchmarks: each times the product and its peers in one run."""
