"""The Sorting paper's experiments, computed afresh."""

from boundcalc.empirical.reproduce.fills import figure2, table1
from boundcalc.empirical.reproduce.kernels import compare_kernels, figure1

__all__ = ["compare_kernels", "figure1", "figure2", "table1"]
