"""Can the time of a house bot's reply say whether it had a choice? python -m benchmarks.reply_times"""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import mean, median

from benchmarks.neighbours_parts.bystander import send_first_move
from dominoes_kit import engine
from games.reply_delay import timing_could_tell
from tests.support.service import COMMAND, embedded_service, full_service


def play(bot, house_bot, variant):
    """A game's record, and by turn the seconds that each of the house bot's turns was seen to take."""
    game = bot.call("POST", "/games", {"variant": variant, "players": [bot.name, house_bot]})
    path, seconds = f"/games/{game['id']}", {}
    while not game["result"]:
        began = time.perf_counter()
        if game["view"]["legal_moves"]:
            game = send_first_move(bot, game)
        if not (game["result"] or game["view"]["legal_moves"]):
            turn, game = game["turn"], bot.call("GET", path, after=game["turn"], wait=60)
            seconds[turn] = time.perf_counter() - began
    return bot.call("GET", f"{path}/record"), seconds


def secret_turns(record, seconds):
    """For each timed turn at which the hand was hidden: the seconds, and whether there was a choice."""
    state = engine.new_game(engine.make_rules(record["variant"], 2), bytes.fromhex(record["seed"]))
    for made in (made for hand in record["hands"] for made in hand["moves"]):
        move = engine.resolve_move(state, engine.read_move(made["move"]))
        if state.turn in seconds and timing_could_tell(state, move):
            yield seconds[state.turn], len(engine.legal_moves(state)) > 1
        state = engine.play(state, move)


def right_guesses(turns, threshold):
    return [(seconds > threshold) == has_choice for seconds, has_choice in turns]


def guess_rate(turns):
    """Of "it had a choice if it took longer than this", with the best threshold from the other half."""
    halves, right = (turns[::2], turns[1::2]), []
    for known, unknown in (halves, halves[::-1]):
        thresholds = [0, *(seconds for seconds, _ in known)]
        right += right_guesses(unknown, max(thresholds, key=lambda each: sum(right_guesses(known, each))))
    return mean(right)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=12)
    parser.add_argument("--at-once", type=int, default=1)
    parser.add_argument("--variant", default="draw")
    parser.add_argument("--against", default="house-expert")
    parser.add_argument("--postgres", action="store_true", help="Use PostgreSQL, Redis and separate workers.")
    parser.add_argument("--command", help="Another release's dominoes-service.")
    flags = parser.parse_args()
    start = full_service if flags.postgres else embedded_service
    with start(command=[flags.command] if flags.command else COMMAND) as service:
        bots = [service.bot() for _ in range(flags.games)]
        with ThreadPoolExecutor(flags.at_once) as pool:
            games = list(pool.map(partial(play, house_bot=flags.against, variant=flags.variant), bots))
    turns = [turn for game in games for turn in secret_turns(*game)]
    one, several = (
        [seconds for seconds, has_choice in turns if has_choice == each] for each in (False, True)
    )
    print(f"{len(turns)} replies from a hidden hand, of {sum(len(seconds) for _, seconds in games)}")
    print(f"Median: {1000 * median(one):.0f} ms with one move, {1000 * median(several):.0f} ms with several")
    blind = max(len(one), len(several)) / len(turns)
    print(f"Right guesses: {guess_rate(turns):.1%}, against {blind:.1%} blind")
    print(f"A reply with several was the slower in {mean(a > b for a in several for b in one):.1%} of pairs")
    print(f"A game waits {mean(sum(seconds.values()) for _, seconds in games):.1f} s for the house bot")


if __name__ == "__main__":
    main()
