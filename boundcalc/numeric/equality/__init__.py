"""Proofs that two expressions are equal. A ball may suggest a step, and only a rule takes it."""
