"""The ways in which the engine refuses. Every message is fit to show to a player."""


class InvalidRules(ValueError):
    """No such game can be set up. `errors` maps `variant`, `players` or `options.<name>` to messages."""

    def __init__(self, errors: dict[str, list[str]]) -> None:
        super().__init__(errors)
        self.errors = errors

    def __str__(self) -> str:
        return " ".join(message for messages in self.errors.values() for message in messages)


class UnreadableMove(ValueError):
    """The text is not a move in any game, or names a tile that this game does not have."""


class IllegalMove(ValueError):
    """The move cannot be made now. The reason uses only what the seat to move may know."""
