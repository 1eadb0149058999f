"""Large finished events, written straight into the tables. The tests and the benchmark read them."""

import random

from django.utils import timezone

from accounts.models import Player, User
from games.models import Game
from tournaments.models import Entrant, Match, MatchGame, Place, Tournament


def fill(slug, format, entrant_count, rounds, games_per_match):
    """Each round is a turn of a circle, which no reader can tell from a format's own pairings."""
    rng, now = random.Random(slug), timezone.now()
    tournament = Tournament.objects.create(
        slug=slug, name=slug, format=format, variant="block", table_size=2, games_per_match=games_per_match,
        status="finished", current_round=rounds, round_count=rounds, started_at=now, finished_at=now,
    )  # fmt: skip
    owner = User.objects.create_user(f"{slug}-owner")
    players = Player.objects.bulk_create(
        Player(name=f"{slug}-{number}", name_key=f"{slug}-{number}", kind="bot", owner=owner, capacity=1)
        for number in range(entrant_count)
    )
    circle = Entrant.objects.bulk_create(
        Entrant(tournament=tournament, name=player.name, name_key=player.name, player=player, seed=seed)
        for seed, player in enumerate(players, 1)
    )
    eliminates = format == "single-elimination"
    for number in range(1, rounds + 1):
        matches = Match.objects.bulk_create(
            Match(
                tournament=tournament,
                round=number,
                bracket="winners" * eliminates,
                position=position,
                decided_by="games",
            )
            for position in range(len(circle) // 2)
        )
        places = Place.objects.bulk_create(
            Place(match=match, entrant=entrant, number=side, rank=ranks[side], score=rng.randrange(100))
            for match in matches
            for ranks in [rng.sample([1, 2], 2)]
            for side, entrant in enumerate((circle[match.position], circle[-1 - match.position]))
        )
        _add_games(matches, games_per_match, now)
        turned = [circle[0], circle[-1], *circle[1:-1]]
        circle = [place.entrant for place in places if place.rank == 1] if eliminates else turned
    return tournament


def _add_games(matches, count, now):
    slots = [(match, number) for match in matches for number in range(1, count + 1)]
    games = Game.objects.bulk_create(
        Game(
            public_id=f"{match.pk:06}{number:04}", variant="block", options={}, table_size=2, turn_seconds=10,
            bank_seconds=30, strike_limit=3, status="finished", result={}, finished_at=now,
        )
        for match, number in slots
    )  # fmt: skip
    MatchGame.objects.bulk_create(
        MatchGame(match=match, number=number, game=game, settled_at=now)
        for (match, number), game in zip(slots, games, strict=True)
    )
