from collections import Counter
from itertools import combinations, islice
from random import Random

import pytest
from scipy.stats import chisquare

from dominoes_kit import engine
from dominoes_kit.engine import FLIP, PASS, TILES, Tile, view
from tests.bots.histories import order_of, replay
from tests.bots.positions import every_table, position, random_positions


def samples(rules):
    rng = Random(1)
    for state in islice(random_positions(rules, games=2), 0, None, 9):
        # Four unseen hands are slow to count, so spectators are tried less often.
        viewer = None if rng.random() < 0.1 else rng.randrange(rules.players)
        seen = view(state, viewer)
        yield state, seen, seen.sample(rng)


@every_table
def test_a_sample_gives_the_same_view_and_could_have_come_about_by_legal_play(rules):
    for truth, seen, sample in samples(rules):
        assert view(sample, seen.seat) == seen
        order = order_of(sample)
        assert sorted(order, reverse=True) == list(rules.tiles)
        replayed = replay(truth, order)
        for field in ("to_move", "opener", "held", "rows", "boneyard", "must_play", "laid", "board"):
            assert getattr(replayed, field) == getattr(sample, field), field
        assert [made.tile for made in replayed.moves if made.move is FLIP] == [
            made.tile for made in truth.moves if made.move is FLIP
        ]


def test_a_sample_knows_no_later_deal_and_stops_when_its_hand_ends():
    game = engine.new_game(engine.make_rules("draw", 2, {"target": 1000}), bytes(32))
    state = view(game, game.to_move).sample(Random(0))
    while state.to_move is not None:
        state = engine.play(state, engine.legal_moves(state)[0])
    assert (state.seed, state.hand_number, state.result) == (None, 1, None)
    assert state.last_hand.scores == state.scores


def test_every_deal_that_fits_the_passes_is_equally_likely():
    rules = engine.make_rules("partner-block", 4)
    state = next(
        state
        for state in random_positions(rules, games=50)
        if len(view(state, 0).unseen) == 8
        and sum(made.move is PASS and made.seat != 0 for made in state.moves) == 1
        and state.held[0] & state.board.fitting
    )
    seen, sizes = view(state, 0), view(state, 0).hand_sizes
    deals = [
        (state.hands[0], first, second, tuple(tile for tile in seen.unseen if tile not in first + second))
        for first in combinations(seen.unseen, sizes[1])
        for second in combinations([tile for tile in seen.unseen if tile not in first], sizes[2])
    ]
    fitting = {deal for deal in deals if all(seen.lacks(seat).isdisjoint(deal[seat]) for seat in range(4))}
    assert 10 < len(fitting) < len(deals)

    rng = Random(0)
    counts = Counter(seen.sample(rng).hands for _ in range(20 * len(fitting)))
    assert set(counts) == fitting
    assert chisquare(list(counts.values())).pvalue > 0.01


def test_with_the_double_nine_set_a_tile_is_in_each_place_as_often_as_the_deals_that_fit_have_it_there():
    state = next(
        state
        for state in random_positions(engine.make_rules("cuban", 4), games=50)
        if state.hand_number == 2 and [made.seat for made in state.moves if made.move is PASS] == [1]
    )
    seen, rng = view(state, 0), Random(0)
    free = [tile for tile in seen.unseen if tile not in seen.lacks(1)]
    assert len(seen.unseen) > max(len(free), 28)
    sizes = [*seen.hand_sizes[1:], seen.boneyard]
    in_first = sizes[0] / len(free)
    shares = [in_first, *((1 - in_first) * size / sum(sizes[1:]) for size in sizes[1:])]

    samples = [seen.sample(rng) for _ in range(600)]
    assert all(set(sample.hands[1]) <= set(free) for sample in samples)
    for tile in (free[0], free[-1]):
        places = zip(*((*sample.hands[1:], sample.boneyard) for sample in samples), strict=True)
        counts = [sum(tile in tiles for tiles in place) for place in places]
        assert chisquare(counts, [share * len(samples) for share in shares]).pvalue > 0.01


def test_only_as_many_tiles_as_were_drawn_since_can_have_a_number_that_the_seat_lacked():
    hands = ["6-6 6-4 3-3", "2-1 1-0 0-0"]
    state = position("muggins", hands, "6-6 draw 6-5@left 6-4 draw draw 4-2", "6-5 6-1 4-2", hand_size=3)
    rng = Random(0)
    sixes = {sum(6 in tile for tile in view(state, 0).sample(rng).hands[1]) for _ in range(200)}
    assert sixes == {0, 1}


def test_a_hand_that_goes_on_is_never_sampled_as_blocked():
    state = position("block", ["6-6 1-0", "6-1 2-0"], "6-6", hand_size=2)
    rng = Random(0)
    assert all(any(6 in tile for tile in view(state, 0).sample(rng).hands[1]) for _ in range(50))


def test_the_boneyard_and_the_unflipped_tiles_come_in_any_order():
    rng = Random(0)
    drawing = view(position("muggins", ["6-6", "1-0"], hand_size=1), 0)
    assert {drawing.sample(rng).boneyard[0] for _ in range(400)} == set(TILES) - {Tile(6, 6)}
    blind = view(engine.new_game(engine.make_rules("blind-hughie", 2), bytes(32)), 0)
    assert {blind.sample(rng).rows[0][0] for _ in range(400)} == set(TILES)


def test_a_game_that_is_over_cannot_be_sampled():
    state = position("block", ["6-6", "1-0"], "6-6", hand_size=1)
    with pytest.raises(ValueError, match="nobody is to move"):
        view(state, 0).sample(Random(0))
