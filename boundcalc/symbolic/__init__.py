"""Simplifying, proving, comparing and solving, within the conditions of the theorems."""
