"""The command line: options in, tables out, and no mathematics."""
