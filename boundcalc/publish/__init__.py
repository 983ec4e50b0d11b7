"""LaTeX documents, macros, tables and plots."""
