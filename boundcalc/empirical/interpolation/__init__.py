"""Kernel interpolation: the interpolant, its power function, L² errors and eigenvalues."""
