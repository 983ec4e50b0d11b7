"""The built-in catalogue: one folder a source, one TOML file a topic."""
