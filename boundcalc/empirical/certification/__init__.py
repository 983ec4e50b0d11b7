"""Guaranteed bounds on the worst-case error of interpolation on a given design."""
