"""A figure for the Inconsistency paper."""
