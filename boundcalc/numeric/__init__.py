"""Certified evaluation, rounding and sweeps."""
