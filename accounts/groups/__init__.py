"""Classes, clubs and contests: who is in one, and how they get in."""
