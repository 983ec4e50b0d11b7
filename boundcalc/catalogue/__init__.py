"""The formula language, and the catalogue of entries written in it."""
