from tournaments.actions.corrections import correct_match, replay_match
from tournaments.actions.entry_list import import_entrants, set_seeds
from tournaments.actions.lifecycle import advance, cancel, pause, resume, start
from tournaments.actions.locking import require_director
from tournaments.actions.registration import agree_to_entry, answer_proposal, enter, invite, uninvite
from tournaments.actions.reinstating import reinstate
from tournaments.actions.settings import (
    SETTINGS,
    SETTINGS_AFTER_START,
    apply_settings,
    chosen_rules,
    create_tournament,
    delete_tournament,
    edit_tournament,
)
from tournaments.actions.withdrawals import disqualify, withdraw

__all__ = [
    "SETTINGS",
    "SETTINGS_AFTER_START",
    "advance",
    "agree_to_entry",
    "answer_proposal",
    "apply_settings",
    "cancel",
    "chosen_rules",
    "correct_match",
    "create_tournament",
    "delete_tournament",
    "disqualify",
    "edit_tournament",
    "enter",
    "import_entrants",
    "invite",
    "pause",
    "reinstate",
    "replay_match",
    "require_director",
    "resume",
    "set_seeds",
    "start",
    "uninvite",
    "withdraw",
]
