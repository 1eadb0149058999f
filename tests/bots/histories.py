"""Working back from a sample to a deal that leads to it, without the help of the engine's inference."""

from scipy.optimize import linear_sum_assignment

from dominoes_kit import engine
from dominoes_kit.engine import DRAW, FLIP, PASS
from dominoes_kit.engine.dealing import deal_hand


def opens_with_any_tile(state):
    lead, last = state.rules.lead, state.last_hand
    if lead == "winner":
        was_reset = last and state.rules.options.get("love") and not any(last.scores)
        return bool(last) and last.winner is not None and not was_reset
    return lead == "any" or (lead == "highest-double-first" and state.hand_number > 1)


def replay(state, order):
    """The position, had the hand of `state` been dealt in this order. The engine refuses illegal play."""
    if state.rules.lead == "winner":
        previous = state.opener if opens_with_any_tile(state) else None
    else:
        previous = None if state.hand_number == 1 else (state.opener - 1) % state.rules.players
    replayed = deal_hand(state.rules, None, order, state.hand_number, previous)
    replayed = replayed._replace(forfeited=state.forfeited)
    for made in state.moves:
        assert replayed.to_move == made.seat
        replayed = engine.play(replayed, made.move)
    return replayed


def outranks(tile, lead, rules):
    if tile.is_double != lead.is_double:
        return tile.is_double
    return tile < lead if rules.lead == "lowest-double" else tile > lead


def order_of_hands(sample):
    """An order of the set that leads to the sample, found by matching each tile to its time of arrival."""
    rules, moves = sample.rules, sample.moves
    fitting = [rules.empty_board.fitting]
    board = rules.empty_board
    for made in moves:
        board = board.after(made.move) or board
        fitting.append(board.fitting)
    lead = moves[0].move.tile if moves and not opens_with_any_tile(sample) else None
    stuck = (PASS, DRAW) if rules.drawing == "until-playable" else (PASS,)

    dealt, drawn = [], {}
    for seat, hand in enumerate(sample.hands):
        own = {time: made.move for time, made in enumerate(moves) if made.seat == seat}
        arrivals = [-1] * rules.hand_size + [time for time, move in own.items() if move is DRAW]
        leaves = dict.fromkeys(hand, len(moves)) | {
            move.tile: time for time, move in own.items() if move.tile
        }
        clashes = [
            [
                arrival > left
                or any(
                    own.get(time) in stuck and tile.bit & fitting[time] for time in range(arrival + 1, left)
                )
                or (arrival < 0 and lead is not None and outranks(tile, lead, rules))
                for tile, left in leaves.items()
            ]
            for arrival in arrivals
        ]
        arrived = [list(leaves)[column] for column in linear_sum_assignment(clashes)[1]]
        dealt += arrived[: rules.hand_size]
        drawn |= zip(arrivals[rules.hand_size :], arrived[rules.hand_size :], strict=True)
    return [*dealt, *(drawn[time] for time in sorted(drawn)), *sample.boneyard]


def order_of_rows(sample):
    """Tiles are first flipped in the order in which they were dealt."""
    rules, order = sample.rules, []
    for seat, row in enumerate(sample.rows):
        flipped = [made.tile for made in sample.moves if made.seat == seat and made.move is FLIP]
        dealt = list(dict.fromkeys([*flipped, *row]))
        order += dealt + [sample.laid] * (rules.hand_size - len(dealt))
    return list(dict.fromkeys(filter(None, [*order, sample.laid, *sample.boneyard])))


def order_of(sample):
    return order_of_rows(sample) if sample.rules.blind else order_of_hands(sample)
