"""Deciding inequalities. Each method of proof has a file of its own."""
