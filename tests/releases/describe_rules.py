"""Print, as JSON, digests of games that the installed engine plays from fixed seeds.

A release's own Python runs this, so it imports nothing from the tests. Documents may gain fields, so the
description lists those that it digested, and a later engine is asked for the same ones.
"""

import hashlib
import json

from dominoes_kit import engine

# Views are most of the cost, and later hands show nothing new in them.
HANDS_WITH_VIEWS = 2


def play(rules, move_indexes):
    """The documents of one game, by kind."""
    seed = hashlib.sha256(f"{rules.variant} {rules.players}".encode()).digest()
    state = engine.new_game(rules, seed)
    moves, scores, views = [], [], []
    while state.result is None:
        if state.hand_number <= HANDS_WITH_VIEWS:
            seat = None if state.turn % 5 == 4 else state.to_move
            views.append(engine.view_to_json(engine.view(state, seat)))
        legal = engine.legal_moves(state)
        move_indexes.update((str(move), move.index) for move in legal)
        state = engine.play(state, legal[seed[state.turn % len(seed)] % len(legal)])
        moves.append([list(map(str, legal)), engine.made_move_to_json(state.last_move)])
        scores.append(state.scores)
    deals = [engine.deal_to_json(rules, seed, number + 1) for number in range(state.hand_number)]
    return {
        "deals": [engine.commitment(seed), engine.seat_order(rules, seed), deals],
        "moves": moves,
        "scores": [scores, engine.game_result_to_json(state.result)],
        "views": views,
    }


def trimmed(value, fields, learn):
    """`value` with only `fields`, a tree of names. With `learn`, the tree grows to hold all that it has."""
    if isinstance(value, dict):
        return {
            name: trimmed(inner, fields.setdefault(name, {}), learn)
            for name, inner in value.items()
            if learn or name in fields
        }
    return [trimmed(inner, fields, learn) for inner in value] if isinstance(value, list) else value


def describe(pinned=None):
    """Of every variant and table size or, given an earlier description, of its own."""
    fields = pinned["fields"] if pinned else {}
    tables = pinned["tables"] if pinned else {row.name: row.players for row in engine.VARIANTS.values()}
    games, move_indexes = {}, {}
    for variant, sizes in tables.items():
        for players in sizes:
            rules = engine.make_rules(variant, players)
            game = games[f"{variant} for {players}"] = {"options": rules.options}
            for kind, documents in play(rules, move_indexes).items():
                kept = trimmed(documents, fields.setdefault(kind, {}), learn=not pinned)
                game[kind] = hashlib.sha256(json.dumps(kept, sort_keys=True).encode()).hexdigest()[:16]
    return {
        "tables": tables,
        "fields": fields,
        "games": games,
        "tiles": [[str(tile), tile.index, tile.bit] for tile in engine.TILES],
        "move_indexes": move_indexes,
    }


if __name__ == "__main__":
    print(json.dumps(describe()))
