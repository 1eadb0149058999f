from ladders.actions.entries import enter, leave, mark_seeking
from ladders.actions.ladders import create_default_ladders, create_ladder, update_ladder
from ladders.actions.moderation import ban, restore_game, void_game

__all__ = [
    "ban",
    "create_default_ladders",
    "create_ladder",
    "enter",
    "leave",
    "mark_seeking",
    "restore_game",
    "update_ladder",
    "void_game",
]
