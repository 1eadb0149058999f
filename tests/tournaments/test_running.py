import pytest

from games.models import Reservation


@pytest.mark.parametrize(
    ("format", "rounds", "ranks"),
    [
        ("round-robin", 5, [1, 2, 3, 4, 5]),
        ("swiss", 3, [1, 2, 3, 4, 5]),
        ("single-elimination", 3, [1, 2, 3, 3, 5]),
        ("double-elimination", 6, [1, 2, 3, 4, 5]),
    ],
)
def test_a_started_event_runs_to_its_final_standings(new_event, bots, format, rounds, ranks):
    event = new_event(bots(5), format=format).start()
    report = event.play_to_the_end()
    assert (report["winner"], report["round_count"], len(report["rounds"])) == ("ann", rounds, rounds)
    assert [rank for _, rank in event.table("rank")] == ranks
    assert not Reservation.objects.exists()
