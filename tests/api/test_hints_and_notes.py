import pytest

from dominoes_kit import engine
from dominoes_kit.records import check_record
from tests.support.playing import Duel

NOTE = "<b>6-6</b> is “safe”"


def test_hints_are_added_only_when_asked_for_and_alike_on_every_route(ada, bob):
    duel = Duel(ada, bob, variant="muggins")
    duel.step()
    mover, view = duel.mover, engine.view(duel.game.state, duel.game.to_move)
    shown = [
        mover.call("GET", duel.path, hints="true")["view"],
        mover.call("GET", "/turns", hints="true")["turns"][0]["view"],
        mover.call("POST", "/turns", {"hints": True})["turns"][0]["view"],
    ]
    assert shown[0] == shown[1] == shown[2]
    assert shown[0]["points"] == [view.points(move) for move in view.legal_moves]
    assert len(shown[0]["unseen"]) == 28 - 1 - len(view.hand)
    assert shown[0].keys() - mover.call("GET", duel.path)["view"].keys() == {"unseen", "lacks", "points"}


@pytest.mark.parametrize("in_a_batch", [False, True])
def test_a_note_is_shown_to_nobody_until_the_game_is_over(duel, in_a_batch):
    mover, move = duel.mover, duel.next_move() | {"note": NOTE}
    reply = mover.call("POST", *(("/turns", {"moves": [move]}) if in_a_batch else (duel.moves, move)))
    duel.step()
    assert "safe" not in str(
        [reply, *(mover.call("GET", path) for path in (duel.path, f"{duel.path}/record"))]
    )

    mover.call("POST", f"{duel.path}/resign")

    record = mover.call("GET", f"{duel.path}/record")
    assert [made.get("note") for made in record["hands"][0]["moves"]] == [NOTE, None]
    check_record(record)


def test_a_note_past_the_limit_is_refused_and_its_move_is_not_made(duel):
    assert (
        "200"
        in duel.mover.refused("POST", duel.moves, duel.next_move() | {"note": "x" * 201})["errors"]["note"][0]
    )
    assert duel.game.turn == 0
