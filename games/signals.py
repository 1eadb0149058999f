from django.dispatch import Signal

# Sent with the `game` after its finish or abort has been committed.
# It can be lost, so a receiver must also find ended games by itself.
game_ended = Signal()
