"""Who may make and change ladders."""

from accounts.groups.queries import organises
from accounts.models import Player

MAKING, CHANGING = "ladders.add_ladder", "ladders.change_ladder"


def may_manage(caller: Player, group_id: int | None, permission: str) -> bool:
    """Staff with the permission may for any ladder, and a group's organisers for its own. No bot may."""
    if caller.kind != Player.Kind.PERSON or caller.owner is None or caller.banned:
        return False
    return organises(caller, group_id) or (caller.owner.is_staff and caller.owner.has_perm(permission))
