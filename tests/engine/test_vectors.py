"""Games of a few hands, played by a separate implementation of the rules."""

import json
from pathlib import Path

import pytest

from dominoes_kit import engine

VECTORS = [json.loads(line) for line in Path(__file__).with_name("vectors.jsonl").read_text().splitlines()]


def test_the_vectors_cover_every_variant():
    assert {vector["variant"] for vector in VECTORS} == set(engine.VARIANTS)


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: f"{vector['variant']}-{vector['players']}")
def test_a_game_played_elsewhere_replays_exactly(vector):
    rules = engine.make_rules(vector["variant"], vector["players"], vector["options"])
    seed = bytes.fromhex(vector["seed"])
    assert list(engine.seat_order(rules, seed)) == vector.get(
        "listed_player_by_seat", [*range(rules.players)]
    )

    state, hands = engine.new_game(rules, seed), []
    for seat, legal, move, points in vector["steps"]:
        assert state.to_move == seat
        assert " ".join(map(str, engine.legal_moves(state))) == legal
        before, state = state, engine.play(state, engine.resolve_move(state, engine.read_move(move)))
        assert (str(state.last_move.move), state.last_move.points) == (move, points)
        if state.result or state.hand_number != before.hand_number:
            hands.append(engine.hand_result_to_json(state.last_hand))

    assert hands == vector["hands"]
    assert engine.game_result_to_json(state.result) == vector["result"]
