"""Finding a method by name, calling it, and holding it to its contract."""
