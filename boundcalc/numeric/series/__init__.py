"""Certified infinite sums."""

from boundcalc.numeric.series.summation import DivergentSum, infinite_sum

__all__ = ["DivergentSum", "infinite_sum"]
