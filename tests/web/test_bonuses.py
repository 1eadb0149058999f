"""The table names the bonuses of the Caribbean games as they happen."""

import random

import pytest

from dominoes_kit import engine
from games.models import Game
from tests.support.playing import play_first_move
from tests.web.visiting import Visitor, seat


def bonuses_of(state):
    ended = state.last_hand if state.to_move is None else None
    of_hand = engine.hand_bonuses(state.rules, state.hand_number, state.moves, ended) if ended else ()
    return [bonus.name for bonus in (*engine.move_bonuses(state.rules, state.last_move), *of_hand)]


def seed_that_brings(bonus, rules, hands):
    """With first legal moves, within so many hands. Also the position before the move that earns it."""
    rng = random.Random(bonus)
    while True:
        state = engine.new_game(rules, seed := rng.randbytes(32))
        while state.to_move is not None and state.hand_number <= hands:
            move = engine.legal_moves(state)[0]
            if bonus in bonuses_of(engine.play(engine.this_hand_only(state), move)):
                return seed, state
            state = engine.play(state, move)


@pytest.mark.parametrize(
    ("bonus", "variant", "options", "hands", "told"),
    [
        ("capicua", "dominican", {}, 1, "¡Capicúa! It earned 25 of them."),
        ("chuchazo", "puerto-rican", {}, 1, "An early hand earned 100 of them. ¡Chuchazo! It earned 100"),
        ("pass_bonus", "dominican", {}, 1, ", for a pass bonus of "),
        ("six_love", "jamaican", {}, 6, "Six-love!"),
        ("love_reset", "jamaican", {"love": True}, 2, "so the scores go back to 0."),
    ],
)
@pytest.mark.any_database
def test_a_bonus_is_named_with_the_move_that_earns_it(stranger, bonus, variant, options, hands, told):
    rules = engine.make_rules(variant, 4, options)
    seed, before = seed_that_brings(bonus, rules, hands)
    people = [Visitor.named(name) for name in ("north", "east", "south", "west")]
    game_id = seat(variant, *people, **options)
    start = engine.new_game(rules, seed)
    Game.objects.update(seed=seed.hex(), position=engine.dump_position(start), to_move=start.to_move)
    for _ in range(before.turn):
        play_first_move(game_id)
    assert told not in stranger.get(f"/games/{game_id}").text
    play_first_move(game_id)
    for visitor in (stranger, *people):
        page = visitor.get(f"/games/{game_id}/frame?after={before.hand_number}.{len(before.moves)}")
        assert told in page.text
        assert told in page.element("frame")["data-commentary"]
