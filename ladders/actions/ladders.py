"""Making and changing ladders."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain, count
from typing import Any

from django.db import IntegrityError, transaction

from dominoes_base.refusals import Refusal
from dominoes_kit import engine
from games.actions.friendly import checked_rules
from ladders.models import MAX_SLUG_LENGTH, Ladder
from ladders.queries.ladders import SLUG_PATTERN


def create_default_ladders() -> None:
    """One for each variant but the blind ones, where skill hardly shows. Existing ones are left alone."""
    variants_by_slug = dict(Ladder.objects.values_list("slug", "variant"))
    missing = []
    for name in engine.VARIANTS:
        # An admin may have given the name to a ladder of another game, before this one was released.
        slugs = chain([name], (f"{name}-{number}" for number in count(2)))
        slug = next(slug for slug in slugs if variants_by_slug.get(slug, name) == name)
        if slug not in variants_by_slug and not (ladder := draft_ladder(slug, name)).rules.blind:
            missing.append(ladder)
    Ladder.objects.bulk_create(missing, ignore_conflicts=True)


def draft_ladder(
    slug: str, variant: str, table_size: int | None = None, options: Mapping[str, Any] | None = None
) -> Ladder:
    """A checked ladder that is not saved yet. The table is the variant's smallest unless given."""
    slug = slug.strip().lower()
    if not SLUG_PATTERN.fullmatch(slug):
        advice = (
            f"Use up to {MAX_SLUG_LENGTH} ASCII letters, digits, '-' and '_', starting with neither sign."
        )
        raise Refusal.invalid({"slug": [advice]})
    if table_size is None:
        try:
            table_size = min(engine.find_variant(variant).players)
        except engine.InvalidRules as error:
            raise Refusal.invalid(error.errors) from None
    rules = checked_rules(variant, table_size, options)
    return Ladder(slug=slug, variant=rules.variant, table_size=rules.players, options=dict(rules.options))


def create_ladder(
    slug: str,
    variant: str,
    table_size: int | None = None,
    options: Mapping[str, Any] | None = None,
    clock: Mapping[str, Any] | None = None,
) -> Ladder:
    ladder = draft_ladder(slug, variant, table_size, options)
    _set_clock(ladder, clock)
    try:
        with transaction.atomic():
            ladder.save()
    except IntegrityError:
        if not Ladder.objects.filter(slug=ladder.slug).exists():
            raise
        raise Refusal(
            "name_taken", f"There is a ladder {ladder.slug} already. Choose another slug."
        ) from None
    return ladder


@transaction.atomic
def update_ladder(
    ladder: Ladder, status: str | None = None, clock: Mapping[str, Any] | None = None
) -> Ladder:
    """Games in progress keep their clock, and are played out and rated whatever the status."""
    (ladder,) = lock_ladders([ladder.pk])
    ladder.status = status or ladder.status
    _set_clock(ladder, clock)
    ladder.save()
    return ladder


def lock_ladders(ids: Iterable[int]) -> list[Ladder]:
    return list(Ladder.objects.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk"))


def _set_clock(ladder: Ladder, changes: Mapping[str, Any] | None) -> None:
    clock = replace(ladder.clock, **(changes or {}))
    ladder.turn_seconds, ladder.bank_seconds, ladder.strike_limit = clock.turn, clock.bank, clock.strikes
