"""Positive definite kernels, their invariant versions and their constants."""
