from django.dispatch import Signal

# Sent with `game_id` and `organiser` after a game's finish or abort has been committed.
# It can be lost, so a receiver must also find ended games by itself.
game_ended = Signal()
