"""Pictures for the pages: where things go, and their SVG. Nothing here knows the rules."""
