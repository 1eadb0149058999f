"""What every app needs, and what needs no app."""
