"""How fast the engine plays, beside two other programs, and what one move costs the server.

    make compare && .venv/bin/python benchmarks/engine.py

Times are CPU time. The programs take turns over several rounds and the median is reported, so that a busy
machine slows all of them alike.
"""

import argparse
import random
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from dominoes_kit import engine
from dominoes_kit.engine import legal_moves, make_rules, new_game, play

try:
    import dominoes
    import pyspiel
    from open_spiel.python.games import team_dominoes  # noqa: F401 (importing registers the game)
except ImportError as error:
    sys.exit(f"{error.name} is not installed: run `make compare` first.")

HandPlayer = Callable[[random.Random], None]


def engine_hand(rules: engine.Rules, rng: random.Random) -> None:
    state = new_game(rules, rng.randbytes(32))
    while state.result is None:
        state = play(state, rng.choice(legal_moves(state)))


def dominoes_hand(rng: random.Random) -> None:
    game = dominoes.Game.new()
    while game.result is None:
        game.make_move(*rng.choice(game.valid_moves))


def open_spiel_hand(game: pyspiel.Game, rng: random.Random) -> None:
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(rng.choice(state.chance_outcomes())[0])
    while not state.is_terminal():
        state.apply_action(rng.choice(state.legal_actions()))


def hands_a_second(play_hand: HandPlayer, seconds: float, rng: random.Random) -> float:
    hands, start = 0, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        for _ in range(10):
            play_hand(rng)
        hands += 10
    return hands / spent


def race(rounds: int, seconds: float, rng: random.Random) -> None:
    programs = {
        "engine": partial(engine_hand, make_rules("partner-block", 4, {"max_hands": 1})),
        "dominoes": dominoes_hand,
        "python_team_dominoes": partial(open_spiel_hand, pyspiel.load_game("python_team_dominoes")),
    }
    rates = defaultdict(list)
    for _ in range(rounds):
        for name, play_hand in programs.items():
            rates[name].append(hands_a_second(play_hand, seconds, rng))

    print("Random partner-block hands a second, dealing included")
    print(f"  {'engine':22}{statistics.median(rates['engine']):8,.0f}")
    for name in list(programs)[1:]:
        ratio = statistics.median(
            ours / theirs for ours, theirs in zip(rates["engine"], rates[name], strict=True)
        )
        print(f"  {name:22}{statistics.median(rates[name]):8,.0f}   engine x{ratio:.2f}")


def microseconds(calls: list[Callable[[], object]]) -> float:
    def once() -> float:
        start = time.process_time()
        for call in calls:
            call()
        return (time.process_time() - start) / len(calls) * 1e6

    return statistics.median(once() for _ in range(5))


def server_steps(states: list[engine.State], rng: random.Random) -> dict[str, float]:
    calls = defaultdict(list)
    for state in states:
        rules, move = state.rules, rng.choice(legal_moves(state))
        for function, *arguments in (
            (make_rules, rules.variant, rules.players, rules.options),
            (engine.load_position, engine.dump_position(state), rules, state.seed),
            (engine.resolve_move, state, engine.read_move(str(move))),
            (play, state, move),
            (engine.dump_position, state),
            (engine.view, state, state.to_move),
            (engine.view_to_json, engine.view(state, state.to_move)),
        ):
            calls[function.__name__].append(partial(function, *arguments))
    return {name: microseconds(batch) for name, batch in calls.items()}


def cost_of_a_move(rng: random.Random) -> None:
    rules = make_rules("draw", 2, {"target": 1000})
    early, late = [], []
    for _ in range(20):
        state = new_game(rules, rng.randbytes(32))
        while state.result is None and state.hand_number <= 50:
            if state.hand_number <= 5 or state.hand_number > 45:
                (early if state.hand_number <= 5 else late).append(state)
            state = play(state, rng.choice(legal_moves(state)))

    print("\nMicroseconds a call in two-player draw   hands 1-5  hands 46-50")
    first, last = server_steps(early, rng), server_steps(late, rng)
    for name in first:
        print(f"  {name:38}{first[name]:10.1f}{last[name]:13.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=0.04, help="CPU time for each program in each round")
    arguments = parser.parse_args()
    rng = random.Random(1)
    race(arguments.rounds, arguments.seconds, rng)
    cost_of_a_move(rng)


if __name__ == "__main__":
    main()
