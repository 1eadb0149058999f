"""The rule for lost time, alone and in a simulated service of several processes."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from games.timekeeping import (
    Beat,
    Cause,
    Loss,
    StallDetector,
    SteadyClock,
    clock_stops_at,
    extend,
    find_dead,
)

TICK, TICKS_A_BEAT, TICKS_A_SYNC = 0.02, 8, 50
PLAYER = 7


def at(seconds):
    return datetime.fromtimestamp(seconds, UTC)


def loss(began, ended, cause=Cause.STALL):
    return Loss(at(began), at(ended), cause)


@pytest.mark.parametrize(
    ("losses", "deadline"),
    [
        ([], 110),
        ([loss(90, 99), loss(90, 99, Cause.DOWN)], 110),
        ([loss(95, 102)], 112),
        ([loss(103, 105), loss(104, 106), loss(103, 105)], 113),
        ([loss(109, 112), loss(112.5, 114)], 114.5),
        ([loss(110.1, 120, Cause.DOWN)], 110),
        ([loss(109, 112, Cause.DOWN)], 128),
        ([loss(101, 1000, Cause.DOWN)], 1016),
        ([loss(109, 109, Cause.FAILURE), loss(120, 120, Cause.FAILURE)], 125),
    ],
)
def test_a_turn_from_100_to_110_gets_back_what_it_lost(losses, deadline):
    assert extend(at(110), at(100), losses) == at(deadline)


def test_a_failure_that_gave_nothing_does_not_use_up_the_turns_grace():
    assert extend(at(200), at(100), [loss(t, t, Cause.FAILURE) for t in (101, 199, 210)]) == at(215)


@pytest.mark.parametrize("seed", range(20))
def test_folding_old_losses_into_a_deadline_changes_nothing(seed):
    rng = random.Random(seed)
    for _ in range(50):
        starts = [rng.randint(80, 200) for _ in range(rng.randint(1, 6))]
        losses = [loss(t, t + rng.randint(1, 30), rng.choice([Cause.STALL, Cause.DOWN])) for t in starts]
        deadline, until = at(rng.randint(101, 160)), at(rng.randint(100, 200) + 0.5)
        folded = extend(deadline, at(100), losses, until)
        assert deadline <= folded <= extend(folded, until, losses) == extend(deadline, at(100), losses)


@pytest.mark.parametrize(("behind", "own", "others"), [(3, 97, 97), (30, 70, 100)])
def test_a_hung_process_stops_every_clock_briefly_and_then_its_own_players(behind, own, others):
    beats = [Beat("runs", at(100), at(100)), Beat("hangs", at(100 - behind), at(100 - behind), {PLAYER})]
    assert (clock_stops_at(at(100), beats, PLAYER), clock_stops_at(at(100), beats, 8)) == (
        at(own),
        at(others),
    )


@pytest.mark.parametrize(
    ("silence", "connected", "is_dead"),
    [(0.5, [], False), (2, [], True), (60, ["a"], False), (91, ["a"], True)],
)
def test_a_silent_process_is_dead_once_its_session_or_its_callers_have_gone(silence, connected, is_dead):
    other = Beat("a", at(100 - silence), at(99.9 - silence))
    expected = ([other], [Loss(other.watermark, at(100), Cause.DOWN)]) if is_dead else ([], [])
    assert find_dead(at(100), [other], connected, is_new=False) == expected


def test_a_request_in_hand_holds_the_watermark():
    detector = StallDetector(at(0))
    detector.begin("move", at(0.01))
    detector.tick(at(0.05))
    assert detector.snapshot(at(0.06)) == (at(0.01), [])
    detector.end("move")
    assert detector.snapshot(at(0.06)) == (at(0.05), [])


def test_a_players_overlapping_losses_are_reported_as_one():
    detector = StallDetector(at(0))
    for second, player in [(1, PLAYER), (1.5, 8), (1.5, PLAYER), (4, PLAYER)]:
        detector.lose(Loss(at(second), at(second + 1), player_id=player))
    own = [(each.began_at, each.ended_at) for each in detector.snapshot(at(5))[1] if each.player_id == PLAYER]
    assert own == [(at(1), at(2.5)), (at(4), at(5))]


class Database:
    def __init__(self):
        self.wall_ahead, self.offset, self.is_up = 1e9, 0.0, True
        self.beats, self.losses, self.connected = {}, [], set()


class Process:
    """What an API process does with the rule. `real` is true time, which none of them can see."""

    def __init__(self, name, database, real, rng):
        self.name, self.database, self.booted_at = name, database, rng.uniform(-1000, 0)
        self.clock, self.is_new, self.frozen_until = SteadyClock(0), True, 0
        self._sync(real)
        self.detector = StallDetector(self.now(real))
        self.beat(real)

    def now(self, real):
        return at(real - self.booted_at + self.clock.base)

    def step(self, real, tick):
        if real >= self.frozen_until:
            if self.database.is_up and tick % TICKS_A_SYNC == 0:
                self._sync(real)
            if tick % TICKS_A_BEAT == 0:
                self.beat(real)  # Before the tick, as a thread that wakes first would.
            self.detector.tick(self.now(real))

    def beat(self, real):
        database, now = self.database, self.now(real)
        if not database.is_up:
            self.detector.go_down(now)
            return
        database.connected.add(self.name)
        watermark, losses = self.detector.snapshot(now)
        others = [beat for name, beat in database.beats.items() if name != self.name]
        dead, theirs = find_dead(now, others, database.connected, self.is_new)
        database.losses += losses + theirs
        database.beats = {beat.process: beat for beat in others if beat not in dead}
        database.beats[self.name], self.is_new = Beat(self.name, now, watermark, {PLAYER}), False
        self.detector.reported(losses, watermark)

    def _sync(self, real):
        database = self.database
        last_beat = max((beat.beat_at.timestamp() for beat in database.beats.values()), default=0)
        corrected = self.clock.adjust(
            real - self.booted_at, real + database.wall_ahead, database.offset, last_beat
        )
        database.offset = database.offset if corrected is None else corrected


def run_until_struck(rng, allowance, faults):
    """A silent player's turn. Gives the seconds that it had with all well: in all, and since an outage."""
    database = Database()
    processes = [Process(f"p{number}", database, 0, rng) for number in range(rng.randint(1, 3))]
    since = processes[0].now(TICK)
    deadline, restarts, database_back_at = since + timedelta(seconds=allowance), [], 0
    had, had_since_down, count = 0.0, None, 0
    for tick in range(2, 100_000):
        real = tick * TICK
        if count < 6 and had < allowance - 0.05 and rng.random() < TICK * 3 / allowance:
            fault, seconds, count = rng.choice(faults), rng.choice([0.12, 0.3, 1, 2.5, 5]), count + 1
            if fault == "stall":
                for process in rng.sample(processes, rng.randint(min(1, len(processes)), len(processes))):
                    process.frozen_until = max(process.frozen_until, real + seconds)
            elif fault == "step":
                database.wall_ahead += rng.choice([-120, -20, -0.3, 0.3, 3600])
            elif fault == "database":
                database_back_at = max(database_back_at, real + seconds + 0.2)
            elif processes:
                database.connected.discard(processes.pop(rng.randrange(len(processes))).name)
                restarts.append(real + seconds)
        database.is_up = real >= database_back_at
        if database.is_up and restarts and real >= min(restarts):
            restarts.remove(min(restarts))
            processes.append(Process(f"p{tick}-new", database, real, rng))
        for process in processes:
            process.step(real, tick)
        beats = database.beats.values()
        settled = clock_stops_at(max(beat.watermark for beat in beats), beats, PLAYER)
        if database.is_up and deadline <= settled and extend(deadline, since, database.losses) <= settled:
            return had, had_since_down, count
        running = [real >= process.frozen_until for process in processes]
        if not processes or (not database.is_up and any(running) and tick % TICKS_A_BEAT == 0):
            had_since_down = 0.0
        elif database.is_up and all(running):
            had += TICK
            had_since_down = None if had_since_down is None else had_since_down + TICK
    raise AssertionError("The silent player was never struck.")


@pytest.mark.parametrize("seed", range(40))
def test_stalls_and_steps_of_the_wall_clock_cost_nothing_and_give_nothing(seed):
    rng = random.Random(seed)
    allowance = rng.choice([0.5, 1, 3])
    had, _, faults = run_until_struck(rng, allowance, ["stall", "stall", "step"])
    # The strike waits for a beat, and each stall is measured from the tick before it.
    assert allowance - TICK <= had <= allowance + (TICKS_A_BEAT + 2) * TICK * (1 + faults)


@pytest.mark.parametrize("seed", range(40))
def test_whatever_goes_wrong_a_player_has_all_its_time_and_fifteen_seconds_after_an_outage(seed):
    rng = random.Random(seed)
    allowance = rng.choice([0.5, 3, 20])
    had, had_since_down, _ = run_until_struck(rng, allowance, ["stall", "step", "death", "database"])
    assert had >= allowance - TICK
    assert had_since_down is None or had_since_down >= 15
