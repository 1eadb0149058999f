from ladders.actions.entries import enter, leave, mark_seeking
from ladders.actions.ladders import create_default_ladders, create_ladder, update_ladder
from ladders.actions.moderation import ban, restore_game, void_game
from ladders.actions.searches import report_search, start_search, stop_search

__all__ = [
    "ban",
    "create_default_ladders",
    "create_ladder",
    "enter",
    "leave",
    "mark_seeking",
    "report_search",
    "restore_game",
    "start_search",
    "stop_search",
    "update_ladder",
    "void_game",
]
