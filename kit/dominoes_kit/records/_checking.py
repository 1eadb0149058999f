"""Plays a record again from its seed, and stops at the first thing in it that did not happen."""

import json
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from dominoes_kit import engine
from dominoes_kit.engine import MadeMove, Rules, State
from dominoes_kit.errors import KitError

FORMAT = 1
SEED_BYTES = 32
LONGEST_QUOTE = 80

Record = Mapping[str, Any]
Kind = TypeVar("Kind")

_KIND_NAMES = {dict: "an object", list: "a list", str: "text", int: "a whole number"}


class RecordError(KitError):
    """The record is damaged, or is not what its seed and the rules give."""


class Step(NamedTuple):
    """One move, with the positions around it. If the move ended a hand, `after` has the next one dealt."""

    before: State
    made: MadeMove
    after: State

    @property
    def ends_hand(self) -> bool:
        return self.after.to_move is None or self.after.hand_number != self.before.hand_number

    @property
    def on_table(self) -> State:
        """The position that the move left, before any new deal."""
        return engine.play(engine.this_hand_only(self.before), self.made.move, self.made.by)


def steps(record: Record) -> Iterator[Step]:
    """Each move in turn, checked as it comes. Raises `RecordError`, at the latest after the last move."""
    return _Replay(record).steps()


def check_record(record: Record, commitment: str | None = None) -> State:
    """The final position, if the record is true. `commitment` is the one seen before the first move."""
    replay = _Replay(record)
    if commitment is not None:
        _compare("the commitment", record["commitment"].lower(), commitment.strip().lower())
    deque(replay.steps(), maxlen=0)
    return replay.state


class _Replay:
    def __init__(self, record: Record) -> None:
        _check_is_over(record)
        self._record = record
        self._seed = _committed_seed(record)
        self._rules = _rules(record)
        self._forfeits = deque(_field(record, "forfeits", list, "the record"))
        self.state = engine.new_game(self._rules, self._seed)

    def steps(self) -> Iterator[Step]:
        self._check_seats()
        hands = _field(self._record, "hands", list, "the record")
        for number, hand in enumerate(hands, 1):
            yield from self._hand(number, hand)
        if self._forfeits:
            raise RecordError("a forfeit is listed at a turn that the game never reached")
        result = self.state.result
        if result is None and self._record["status"] == "finished":
            raise RecordError(f"the record stops at turn {self.state.turn}, before the game is over")
        if self.state.hand_number != len(hands):
            raise RecordError(f"hand {self.state.hand_number} is missing")
        _compare("the result", self._record.get("result"), result and engine.game_result_to_json(result))
        _compare("the number of moves", self._record.get("turn"), self.state.turn)
        for number, seat in enumerate(self._record["seats"]):
            is_out = self._rules.side_of(number) in self.state.forfeited
            _compare(f"seat {number}", seat, {"forfeited": is_out})

    def _check_seats(self) -> None:
        seats = _field(self._record, "seats", list, "the record")
        _compare("the number of seats", len(seats), self._rules.players)
        for number, place in enumerate(engine.seat_order(self._rules, self._seed)):
            seated = _field(seats[number], "player", str, f"seat {number}")
            # A seat that was open to anyone may be listed with no name.
            player = self._record["players"][place] or seated
            _compare(f"seat {number}", seats[number], {"player": player, "side": self._rules.side_of(number)})

    def _hand(self, number: int, hand: Record) -> Iterator[Step]:
        where = f"hand {number}"
        moves = _field(hand, "moves", list, where)
        if not self._is_playing(number):
            raise RecordError(f"{where} is listed, but play never reached it")
        _compare(
            where, hand, {"number": number, "deal": engine.deal_to_json(self._rules, self._seed, number)}
        )
        self._apply_forfeits()
        for listed in moves:
            if not self._is_playing(number):
                raise RecordError(f"{where} has a move after its end, at turn {self.state.turn}")
            yield self._move(listed, f"{where}, turn {self.state.turn}")
            if self._is_playing(number):
                self._apply_forfeits()
        if not self._is_playing(number):
            assert self.state.last_hand is not None
            _compare(where, hand, {"result": engine.hand_result_to_json(self.state.last_hand)})
        elif self._record["status"] == "finished":
            raise RecordError(f"{where} stops at turn {self.state.turn}, before it is over")

    def _is_playing(self, hand_number: int) -> bool:
        return self.state.result is None and self.state.hand_number == hand_number

    def _move(self, listed: Record, where: str) -> Step:
        before = self.state
        text, by = _field(listed, "move", str, where), _field(listed, "by", str, where)
        if by not in ("player", "auto", "timeout"):
            raise RecordError(f"{where}: `by` is {_quote(by)}, not player, auto or timeout")
        _compare(where, listed, {"turn": before.turn, "seat": before.to_move})
        try:
            move = engine.resolve_move(before, engine.read_move(text))
        except (engine.UnreadableMove, engine.IllegalMove) as error:
            raise RecordError(f"{where}: {_quote(text)} cannot be played: {error}") from error
        self.state = engine.play(before, move, by)
        made = self.state.last_move
        assert made is not None
        is_out = self._rules.side_of(made.seat) in before.forfeited
        if by == "auto" and not is_out and engine.automatic_move(before) is None:
            raise RecordError(f"{where}: the server made a move that was the player's to make")
        _compare(where, {**listed, "move": str(move)}, engine.made_move_to_json(made))
        return Step(before, made, self.state)

    def _apply_forfeits(self) -> None:
        while self._forfeits and _field(self._forfeits[0], "turn", int, "a forfeit") == self.state.turn:
            side = _field(self._forfeits.popleft(), "side", int, "a forfeit")
            if self.state.result or side in self.state.forfeited or side not in range(self._rules.sides):
                raise RecordError(f"side {side} was in no position to forfeit at turn {self.state.turn}")
            self.state = engine.forfeit(self.state, side)


def _check_is_over(record: Record) -> None:
    if not isinstance(record, Mapping) or "hands" not in record:
        raise RecordError("this is not a record of a game: it has no `hands`")
    if (version := _field(record, "format", int, "the record")) != FORMAT:
        raise RecordError(f"the record is in format {version}, and this kit reads {FORMAT}; upgrade the kit")
    status = _field(record, "status", str, "the record")
    if status not in ("finished", "aborted"):
        raise RecordError(f"the game is not over (it is {_quote(status)}), so its seed is still secret")
    if status == "aborted" and not record["hands"]:
        raise RecordError("the game was aborted before it began, so nothing was dealt")


def _committed_seed(record: Record) -> bytes:
    try:
        seed = bytes.fromhex(_field(record, "seed", str, "the record"))
    except ValueError:
        seed = b""
    if len(seed) != SEED_BYTES:
        raise RecordError(f"the seed is not {2 * SEED_BYTES} hexadecimal digits")
    if engine.commitment(seed) != _field(record, "commitment", str, "the record").lower():
        raise RecordError("the seed does not match the commitment")
    return seed


def _rules(record: Record) -> Rules:
    try:
        return engine.make_rules(
            _field(record, "variant", str, "the record"),
            len(_field(record, "players", list, "the record")),
            _field(record, "options", dict, "the record"),
        )
    except engine.InvalidRules as error:
        raise RecordError(f"the record's rules are impossible: {error}") from error


def _field(holder: object, name: str, kind: type[Kind], where: str) -> Kind:
    if not isinstance(holder, Mapping) or name not in holder:
        raise RecordError(f"{where} has no `{name}`")
    value = holder[name]
    if type(value) is not kind:
        raise RecordError(f"{where}: `{name}` is {_quote(value)}, not {_KIND_NAMES[kind]}")
    return value


def _compare(where: str, claimed: object, true: object) -> None:
    """Fields that the record has and `true` lacks are let be: later versions may add some."""
    if claimed == true:
        return
    if isinstance(true, dict) and isinstance(claimed, Mapping):
        for name, value in true.items():
            if name not in claimed:
                raise RecordError(f"{where} has no `{name}`")
            _compare(f"{where}, {name}", claimed[name], value)
    elif isinstance(true, list) and isinstance(claimed, list) and len(true) == len(claimed):
        for index, value in enumerate(true):
            _compare(f"{where}[{index}]", claimed[index], value)
    else:
        raise RecordError(f"{where} is {_quote(claimed)} in the record, but should be {_quote(true)}")


def _quote(value: object) -> str:
    text = json.dumps(value)
    return text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "..."
