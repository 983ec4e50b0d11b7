"""Algebra in which every rewrite is checked against the region where it is used.

sympy cannot serve here: it knows no range such as 0 <= gamma <= 1, cancels x/x at x = 0, and
takes signs from floating-point estimates.
"""
