"""What simplify, prove and asymptotic share: questions, hypotheses, derivatives and series."""
