from dominoes_base.text import SPELLING_MARKS


def entrant_key(name: str) -> str:
    """The form in which entrants' names are compared."""
    return " ".join(SPELLING_MARKS.sub("", name).split()).casefold()
