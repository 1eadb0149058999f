from ladders.queries.ladders import (
    busiest_first,
    entries_of,
    find_ladder,
    get_entry,
    get_ladder,
    list_ladders,
)
from ladders.queries.players import HeadToHead, head_to_head, history_of, ratings_by_version, ratings_of
from ladders.queries.searches import search_of
from ladders.queries.standings import owner_pairs, ranked, standings, top

__all__ = [
    "HeadToHead",
    "busiest_first",
    "entries_of",
    "find_ladder",
    "get_entry",
    "get_ladder",
    "head_to_head",
    "history_of",
    "list_ladders",
    "owner_pairs",
    "ranked",
    "ratings_by_version",
    "ratings_of",
    "search_of",
    "standings",
    "top",
]
