"""Release 1.0 gave a bye, worth nothing in a round robin, to those due to meet an entrant who had left.

Events that have ended keep their results. In those under way, such a bye becomes a match won by forfeit.
"""

from django.db import migrations


def opponent(seed, number, entrant_count):
    """By Berger's tables. In an odd field, the seed after the last is nobody."""
    circle = entrant_count if entrant_count % 2 else entrant_count - 1
    top = (number - 1) * (circle + 1) // 2 % circle
    if seed == circle + 1:
        return top + 1
    return circle + 1 if seed == top + 1 else (2 * top - seed + 1) % circle + 1


def award_walkovers(apps, schema_editor):
    tournaments = apps.get_model("tournaments", "Tournament").objects.using(schema_editor.connection.alias)
    tournaments.exclude(finished_at=None).update(walkovers=False)
    for tournament in tournaments.filter(format="round-robin", status__in=["running", "paused"]):
        by_seed = {entrant.seed: entrant for entrant in tournament.entrants.all()}
        for match in tournament.matches.filter(decided_by="bye"):
            if gone := by_seed.get(opponent(match.places.get().entrant.seed, match.round, len(by_seed))):
                match.places.create(entrant=gone, number=1, rank=2, forfeit=gone.status)
                match.decided_by = "forfeit"
                match.save(update_fields=["decided_by"])


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0002_walkovers")]

    operations = [migrations.RunPython(award_walkovers, migrations.RunPython.noop)]
