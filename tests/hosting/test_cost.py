from itertools import count

from hosting.models import LogEntry, Program
from tests.api.test_growth import FEW, MANY, analyse, copy, game_of, grown, work_of
from tests.hosting.hosted import host


def test_a_bots_program_and_log_cost_the_same_however_many_there_are(ada, bob):
    game, serials = game_of(1, host(ada), bob), count()
    entry = LogEntry.objects.create(seat=game.seating[0], turn=0, printed="hello")
    paths = ["/api/v1/bots/ada/program", f"/api/v1/bots/ada/logs?game={game}"]

    def work_with_more(number):
        uploaded = Program.objects.latest("pk")
        Program.objects.bulk_create(copy(uploaded) for _ in range(number))
        others = game.seating[1].pk
        LogEntry.objects.bulk_create(copy(entry, seat_id=others, turn=next(serials)) for _ in range(number))
        analyse()
        return {path: work_of(ada.client, path) for path in paths}

    assert grown(work_with_more(FEW), work_with_more(MANY - FEW)) == {}
