"""Whatever belongs to a group changes under its row's lock, which is taken before any other."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from accounts.groups.queries import organised_group, require_organiser
from accounts.models import Group, Player
from dominoes_base.refusals import Refusal


@contextmanager
def locked(group: Group) -> Iterator[Group]:
    """Yields the group as it is once the lock is held."""
    with transaction.atomic():
        yield Group.objects.select_for_update(no_key=True).get(pk=group.pk)


@contextmanager
def locked_by_organiser(slug: str, by: Player) -> Iterator[Group]:
    with locked(organised_group(by, slug)) as group:
        require_organiser(by, group)  # Another organiser may have removed this one during the wait.
        yield group


def refuse_erased(group: Group) -> None:
    if group.erased_at:
        raise Refusal("wrong_state", "This group is finished and erased, and takes nobody new.")
