"""What the ladders add to the kit's Elo scale."""

ANCHOR_NAME = "house-greedy"
PROVISIONAL_WIDTH = 200.0
