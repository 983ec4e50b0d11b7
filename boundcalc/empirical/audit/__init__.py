"""Recomputing the errata, and searching for counterexamples to entries of the catalogue."""

from boundcalc.empirical.audit.running import audit

__all__ = ["audit"]
