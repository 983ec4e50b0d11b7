"""The fill distance of a design, as a guaranteed bracket."""

from boundcalc.empirical.fill.distance import FillDistance, fill_distance

__all__ = ["FillDistance", "fill_distance"]
