"""Whatever belongs to a group changes under its row's lock, which is taken before any other."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction

from accounts.groups.queries import belongs_to, organised_group, require_organiser
from accounts.groups.signals import left_group
from accounts.models import Group, Player, User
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


def announce_if_gone(group: Group, user: User) -> None:
    """After one role has ended. The account may still have the other."""
    if not belongs_to(group.pk, user.pk):
        left_group.send(Group, group=group, user=user)
