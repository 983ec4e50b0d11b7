"""Experiments that set a catalogue entry beside the truth that it bounds.

An entry's quantity names its check. A module of this package offers checks in a dictionary
`CHECKS`, from those names to functions that take an `Experiment` and return a `CheckResult`.
"""

from boundcalc.empirical.checks.registry import check, checkable

__all__ = ["check", "checkable"]
