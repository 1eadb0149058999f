"""The record of a game that was played offline."""

from collections.abc import Sequence
from typing import Any

from dominoes_kit import engine
from dominoes_kit.engine import State
from dominoes_kit.records._checking import FORMAT


def offline_record(game_id: str, seated: Sequence[str], states: Sequence[State]) -> dict[str, Any]:
    """`states` are the first position and the one after each move. It holds no times, so runs repeat."""
    last = states[-1]
    rules, seed = last.rules, last.seed
    assert seed is not None
    assert last.result is not None
    listed = dict(zip(engine.seat_order(rules, seed), seated, strict=True))
    return {
        "format": FORMAT,
        "id": game_id,
        "status": "finished",
        "variant": rules.variant,
        "options": rules.options,
        "players": [listed[place] for place in range(rules.players)],
        "seats": [
            {"player": name, "side": rules.side_of(seat), "forfeited": False}
            for seat, name in enumerate(seated)
        ],
        "clock": None,
        "auto": True,
        "commitment": engine.commitment(seed),
        "seed": seed.hex(),
        "turn": last.turn,
        "result": engine.game_result_to_json(last.result),
        "forfeits": [],
        "hands": _hands(seed, states),
    }


def _hands(seed: bytes, states: Sequence[State]) -> list[dict[str, Any]]:
    hands, moves = [], []
    number = 1
    for state in states[1:]:
        assert state.last_move is not None
        moves.append(engine.made_move_to_json(state.last_move))
        if state.last_hand is not None and (state.result is not None or state.hand_number > number):
            deal = engine.deal_to_json(state.rules, seed, number)
            result = engine.hand_result_to_json(state.last_hand)
            hands.append({"number": number, "deal": deal, "moves": moves, "result": result})
            number, moves = number + 1, []
    return hands
