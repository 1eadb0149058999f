"""Who may direct a tournament, and who may act for an entrant."""

from accounts.models import Player, User

DIRECTING = "tournaments.direct_tournament"


def may_direct(user: User) -> bool:
    return user.is_staff and user.has_perm(DIRECTING)


def is_director(caller: Player) -> bool:
    """A director's bots direct nothing."""
    return caller.kind == Player.Kind.PERSON and caller.owner is not None and may_direct(caller.owner)


def may_act_for(caller: Player, player: Player) -> bool:
    return caller == player or (caller.kind == Player.Kind.PERSON and caller.owner_id == player.owner_id)
