"""Who arranged a game, as the label in `Game.organiser`: "ladder:draw", or empty for a friendly game."""

from typing import NamedTuple, Self


class Organiser(NamedTuple):
    """The slug of a ladder or of a tournament, or neither."""

    ladder: str | None = None
    tournament: str | None = None

    @classmethod
    def of(cls, label: str) -> Self:
        kind, _, slug = label.partition(":")
        return cls(*(slug if kind == field else None for field in cls._fields))

    @property
    def label(self) -> str:
        return next((f"{kind}:{slug}" for kind, slug in self._asdict().items() if slug), "")
