"""Playing a guessed hand to its end, on masks. What fits, what scores and who wins come from the engine."""

from collections.abc import Sequence
from operator import add

from dominoes_kit.engine import Tile, View
from dominoes_kit.engine.endings import judge_hand, target_reached, unless_bust
from dominoes_kit.engine.tiles import ALL_TILES, mask_of, pips_in

from ._plays import Play, play_cache
from ._styles import Style

_WORK_OF_A_PLAYOUT = 12


class Playouts:
    """Plays on from one view, about three times as fast as building a `State` for every move would."""

    def __init__(self, view: View) -> None:
        self.work = 0
        self._view = view
        self._plays = play_cache(view.rules.scorer).plays
        self._unplayed = ALL_TILES ^ mask_of(view.table.tiles)
        self._forfeited = tuple(view.forfeited)

    def scores_after(
        self, play: Play | None, deal: list[int], boneyard: Sequence[Tile], styles: Sequence[Style]
    ) -> tuple[int, ...]:
        """The scores when the hand ends, if the seat to move makes this play or, with None, draws."""
        view, rules, plays_on = self._view, self._view.rules, self._plays
        players, defers_points = rules.players, rules.scorer.defers_points
        seat, board, fitting, unplayed = view.to_move or 0, view.board, view.board.fitting, self._unplayed
        held, scores, pending = deal.copy(), list(view.scores), list(view.pending)
        drawn, drawable = 0, len(boneyard) - rules.undrawn
        work, out = _WORK_OF_A_PLAYOUT, None

        while True:
            if play is not None:
                bit, board, fitting, points, _ = play
                held[seat] ^= bit
                unplayed ^= bit
                if points:
                    side = seat % rules.sides
                    work += 2
                    if defers_points:
                        pending[side] += points
                    else:
                        scores[side] += unless_bust(rules, scores[side], points)
                        if target_reached(rules, tuple(scores), self._forfeited):
                            self.work += work
                            return tuple(scores)
                if not held[seat]:
                    out = seat
                    break
                seat = (seat + 1) % players
            elif drawn < drawable:
                held[seat] |= boneyard[drawn].bit
                drawn += 1
            elif sum(held) & fitting:
                seat = (seat + 1) % players
            else:
                break

            hand, play = held[seat], None
            work += 1
            if playable := hand & fitting:
                plays = plays_on(board, playable)
                if len(plays) == 1:
                    play = plays[0]
                    work += 1
                else:
                    play = styles[seat](plays, hand, unplayed ^ hand)
                    work += 3 + len(plays)

        self.work += work
        if defers_points and out is not None:
            scores = list(map(add, scores, pending))
        winner, award = judge_hand(rules, list(map(pips_in, held)), out)
        if winner is not None:
            scores[winner] += unless_bust(rules, scores[winner], award)
        return tuple(scores)
