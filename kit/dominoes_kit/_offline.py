"""A game that is played offline, in the terms of the service's documents."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from dominoes_kit import engine
from dominoes_kit.documents import Document, GameSummary, SeatSummary, hand_json, record_json
from dominoes_kit.engine import State

# An offline record leaves out what only the service knows, such as times, so a seeded run repeats its bytes.
_SERVICE_FIELDS = (
    *("time_left", "rated", "unrated_reason", "ladder", "tournament"),
    *("created_at", "started_at", "finished_at"),
)
_SEAT_FIELDS = ("player", "side", "forfeited")


def offline_summary(game_id: str, seated: Sequence[str], state: State) -> GameSummary:
    rules, seed = state.rules, state.seed
    assert seed is not None
    return GameSummary(
        id=game_id,
        status="finished" if state.result else "playing",
        variant=rules.variant,
        options=rules.options,
        players=[name for _, name in sorted(zip(engine.seat_order(rules, seed), seated, strict=True))],
        seats=[
            SeatSummary(player=name, side=(side := rules.side_of(seat)), forfeited=side in state.forfeited)
            for seat, name in enumerate(seated)
        ],
        commitment=engine.commitment(seed),
        seed=seed.hex() if state.result else None,
        turn=state.turn,
        result=engine.game_result_to_json(state.result) if state.result else None,
    )


def offline_record(game_id: str, seated: Sequence[str], states: Sequence[State]) -> Document:
    """`states` are the first position and the one after each move."""
    record = record_json(offline_summary(game_id, seated, states[-1]), [], list(_hands(states)))
    record["seats"] = [{name: seat[name] for name in _SEAT_FIELDS} for seat in record["seats"]]
    return {name: value for name, value in record.items() if name not in _SERVICE_FIELDS}


def _hands(states: Sequence[State]) -> Iterator[Document]:
    for before, after in pairwise(states):
        if after.result or after.hand_number != before.hand_number:
            assert after.seed is not None
            assert after.last_move is not None
            assert after.last_hand is not None
            deal = engine.deal_to_json(after.rules, after.seed, before.hand_number)
            result = engine.hand_result_to_json(after.last_hand)
            yield hand_json(before.hand_number, deal, (*before.moves, after.last_move), result)
