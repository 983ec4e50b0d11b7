"""Kernels with known expansions, their spectra, and the variance and error in the γ-norm."""
