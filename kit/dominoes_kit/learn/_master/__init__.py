"""The networks and the search of the built-in bot `master`, and their training. They need only NumPy."""
