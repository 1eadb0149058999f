"""Who is in a group, and who organises it."""

import re

from django.db.models import Q, QuerySet

from accounts.models import MAX_GROUP_SLUG_LENGTH, Group, Membership, Player
from dominoes_base.refusals import Refusal

SLUG_PATTERN = re.compile(rf"[a-z0-9][a-z0-9_-]{{0,{MAX_GROUP_SLUG_LENGTH - 1}}}")

_Organiser = Group.organisers.through


def find_group(slug: str) -> Group | None:
    slug = slug.strip().lower()
    return Group.objects.filter(slug=slug).first() if SLUG_PATTERN.fullmatch(slug) else None


def get_group(slug: str) -> Group:
    if group := find_group(slug):
        return group
    raise Refusal("not_found", "No group has that slug.")


def is_organiser(group_id: int | None, user_id: int | None) -> bool:
    if group_id is None or user_id is None:
        return False
    return _Organiser.objects.filter(group_id=group_id, user_id=user_id).exists()


def organises(caller: Player, group_id: int | None) -> bool:
    """An organiser's bots organise nothing."""
    return caller.kind == Player.Kind.PERSON and is_organiser(group_id, caller.owner_id)


def belongs_to(group_id: int, user_id: int | None) -> bool:
    """Members and organisers do, and they and their bots may enter the group's events."""
    return user_id is not None and groups_of(user_id).filter(pk=group_id).exists()


def groups_of(user_id: int) -> QuerySet[Group]:
    """Those that the account is a member or an organiser of."""
    joined = Membership.objects.filter(user=user_id, joined_at__isnull=False).values("group")
    organised = _Organiser.objects.filter(user_id=user_id).values("group_id")
    return Group.objects.filter(Q(pk__in=joined) | Q(pk__in=organised)).order_by("slug")


def members_of(group: Group) -> QuerySet[Membership]:
    """Without those who are only invited."""
    return group.memberships.filter(joined_at__isnull=False)
