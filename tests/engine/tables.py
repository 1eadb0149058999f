"""Positions written out as text, and random games, for the engine's tests."""

import random

import pytest

from dominoes_kit import engine
from dominoes_kit.engine import DRAW, FLIP, view
from dominoes_kit.engine.boards import board_after
from dominoes_kit.engine.dealing import deal_hand
from dominoes_kit.engine.moves import move_named
from dominoes_kit.engine.tiles import TILES_BY_TEXT, mask_of

SEED = bytes(range(32))
TABLES = [(name, players) for name, variant in engine.VARIANTS.items() for players in variant.players]


def tiles(text):
    return tuple(TILES_BY_TEXT[word] for word in text.split())


def words(items):
    return " ".join("?" if item is None else str(item) for item in items)


def dealt(variant, *hands, hand_number=1, previous_opener=None, **options):
    """A hand before its first move, with these tiles dealt and the rest in the boneyard, heaviest first."""
    order = tiles(" ".join(hands))
    rules = engine.make_rules(variant, len(hands), {"hand_size": len(hands[0].split()), **options})
    order += tuple(tile for tile in rules.tiles if tile not in order)
    assert len(order) == len(rules.tiles)
    return deal_hand(rules, SEED, order, hand_number, previous_opener)


def position(variant, plays, *hands, boneyard="", scores=None, pending=None, **options):
    """Seat 0 is to move after these plays. Tiles that are not named are left out of the game."""
    state = engine.new_game(engine.make_rules(variant, len(hands), options), SEED)
    moves, rows = [move_named(word) for word in plays.split()], tuple(map(tiles, hands))
    named = [*(move.tile for move in moves), *tiles(" ".join([*hands, boneyard]))]
    assert len(named) == len(set(named))
    return state._replace(
        turn=len(moves),
        to_move=0,
        held=tuple(map(mask_of, rows)),
        rows=rows if state.rules.blind else (),
        boneyard=tiles(boneyard),
        must_play=None,
        board=board_after(state.rules.empty_board, None, moves),
        moves=tuple(engine.MadeMove(turn, 1, move, None, 0, "player") for turn, move in enumerate(moves)),
        scores=scores or state.scores,
        pending=pending or state.pending,
    )


def after(state, moves):
    for word in moves.split():
        state = engine.play(state, move_named(word))
    return state


def legal(state):
    return words(engine.legal_moves(state))


def seen(state, seat=None):
    return engine.view_to_json(engine.view(state, seat))


def meant(state, text):
    return str(engine.resolve_move(state, engine.read_move(text)))


def refusal(state, text):
    with pytest.raises(engine.IllegalMove) as refused:
        meant(state, text)
    return str(refused.value)


def points(variant, plays, **options):
    """What each of these plays scores, in a hand that is far from over."""
    made, scored = plays.split(), []
    for number, word in enumerate(made):
        tile = move_named(word).tile
        before = " ".join(made[:number])
        used = {tile, *(move_named(earlier).tile for earlier in made[:number])}
        own, other, *rest = (spare for spare in engine.TILES if spare not in used)
        state = position(variant, before, f"{tile} {own}", str(other), boneyard=words(rest), **options)
        scored.append(after(state, word).last_move.points)
    return scored


def random_options(variant, players, rng):
    """About half of the variant's options, each with any value that the catalogue allows."""
    chosen = {}
    for name, option in engine.variant_to_json(engine.VARIANTS[variant])["options"].items():
        limits = option.get("by_players", {}).get(str(players), option)
        if rng.random() < 0.5:
            chosen[name] = rng.choice(limits.get("values") or range(limits["min"], limits["max"] + 1))
    return chosen


def random_game(rules, rng):
    """Every position of a game of random moves, the last included."""
    states = [engine.new_game(rules, rng.randbytes(32))]
    while states[-1].result is None:
        assert len(states) < 1000 * rules.max_hands, "a hand goes on for ever"
        states.append(engine.play(states[-1], rng.choice(engine.legal_moves(states[-1]))))
    return states


def short_games(variant, players, count):
    """Seeded games of up to three hands: one with the usual options, and the rest with random ones."""
    rng = random.Random(f"{variant} {players}")
    for number in range(count):
        options = random_options(variant, players, rng) if number else {}
        if number % 2:
            options["target"] = rng.randint(1, 40)
        options["max_hands"] = rng.randint(1, 3)
        yield random_game(engine.make_rules(variant, players, options), rng)


def with_hidden_tiles_moved(state, seat, rng):
    """Another position, differing in all that `seat` has not seen."""
    known = {*view(state, None).table.tiles, *(made.tile for made in state.moves if made.move is FLIP)}
    if seat is not None and not state.rules.blind:
        known.update(state.hands[seat])
    hidden = [tile for tile in state.rules.tiles if tile not in known]
    swapped = dict(zip(hidden, rng.sample(hidden, len(hidden)), strict=True))

    def moved(tiles):
        return tuple(swapped.get(tile, tile) for tile in tiles)

    def redrawn(made):
        is_secret = made and made.move is DRAW and made.seat != seat
        return made._replace(tile=rng.choice(state.rules.tiles)) if is_secret else made

    return state._replace(
        seed=rng.randbytes(32),
        held=tuple(mask_of(moved(hand)) for hand in state.hands),
        rows=tuple(map(moved, state.rows)),
        boneyard=moved(state.boneyard),
        must_play=swapped.get(state.must_play, state.must_play),
        moves=tuple(map(redrawn, state.moves)),
        last_move=redrawn(state.last_move),
    )
