import hashlib

from django.db.models import QuerySet

from accounts.models import Player, User
from accounts.names import name_key
from dominoes_base import sql
from dominoes_base.refusals import Refusal

_PLAYERS = sql.Rows(Player)
_PLAYER_BY_KEY = f"""
    SELECT {_PLAYERS.columns("p")} FROM accounts_apikey k
    JOIN accounts_player p ON p.id = k.player_id JOIN accounts_user u ON u.id = p.owner_id
    WHERE k.digest = %s AND u.is_active
"""


def key_digest(key: str) -> str:
    # A key is 256 random bits, so a fast hash is as safe as a slow one.
    return hashlib.sha256(key.encode()).hexdigest()


def player_with_key(key: str) -> Player | None:
    return next(iter(_PLAYERS.build(sql.read(_PLAYER_BY_KEY, key_digest(key)))), None)


def find_player(name: str) -> Player | None:
    return Player.objects.select_related("owner").filter(name_key=name_key(name)).first()


def get_player(name: str) -> Player:
    if player := find_player(name):
        return player
    raise Refusal("not_found", "No player has that name.")


def why_unavailable(name: str, player: Player | None) -> str:
    """Why the player that was found for this name cannot be asked to play. Empty if it can."""
    if player is None or player.retired:
        return f"No player is named {name!r}."
    return f"{player.name} is banned." if player.banned else ""


def bots_of(user: User) -> QuerySet[Player]:
    return user.players.filter(kind=Player.Kind.BOT, retired=False).order_by("name_key")
