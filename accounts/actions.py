import hashlib
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from django.contrib.auth import authenticate
from django.contrib.auth.hashers import make_password
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F
from django.http import HttpRequest

from accounts import limits
from accounts.models import DEFAULT_CAPACITY, MAX_CAPACITY, MAX_VERSION_LENGTH, ApiKey, Player, User
from accounts.names import HOUSE_NAMES, name_key, validate_name
from accounts.queries import bots_of, find_player, key_digest
from dominoes_base.refusals import Refusal

KEY_PREFIX = "dom_"
FIRST_ADMIN = "admin"

Revoking = Literal["", "account", "all"]
REVOKING_CHOICES = [
    ("", "Keep them all"),
    ("account", "Revoke the account's"),
    ("all", "Revoke its bots' too"),
]


def sign_up(username: str, password: str, address: str) -> User:
    user = draft_account(username, password)
    limits.SIGN_UPS.spend(limits.network_of(address))
    user.set_password(password)
    save_account(user)
    return user


def draft_account(username: str, password: str) -> User:
    """Checked, but not saved, and with no password yet: hashing one is costly, so the limits come first."""
    user = User(username=username.strip())
    _validate(
        username=lambda: validate_name(user.username), password=lambda: validate_password(password, user)
    )
    if find_player(user.username):
        raise _name_taken(user.username)
    return user


def save_account(user: User) -> None:
    with _claiming(user.username):
        user.save()


def create_passwordless_accounts(usernames: Iterable[str]) -> list[User]:
    """For names that the caller has found valid and free."""
    try:
        with transaction.atomic():
            users = User.objects.bulk_create(
                User(username=name, password=make_password(None)) for name in usernames
            )
            Player.objects.bulk_create(
                Player(
                    name=user.username, name_key=name_key(user.username), kind=Player.Kind.PERSON, owner=user
                )
                for user in users
            )
    except IntegrityError:
        raise Refusal("name_taken", "One of these names has just been taken. Try again.") from None
    return users


def validate_new_password(user: User, password: str) -> None:
    _validate(password=lambda: validate_password(password, user))


def add_person(instance: User, created: bool, raw: bool, **_: Any) -> None:
    """Runs when a user is saved, so that those made by the admin and `createsuperuser` can play."""
    if created and not raw:
        _add_player(instance.username, Player.Kind.PERSON, owner=instance)


def check_password(request: HttpRequest, username: str, password: str) -> User:
    user = authenticate(request, username=username, password=password)
    if not isinstance(user, User):
        raise Refusal("unauthenticated", "That username and password do not match an account.")
    return user


def change_password(request: HttpRequest, user: User, old: str, new: str, revoke: Revoking = "") -> None:
    if not authenticate(request, username=user.username, password=old):
        raise Refusal.invalid({"old_password": ["That is not your password."]})
    _validate(new_password=lambda: validate_password(new, user))
    user.set_password(new)
    with transaction.atomic():
        user.save(update_fields=["password"])
        revoke_keys(user, revoke)


def revoke_keys(user: User, which: Revoking) -> None:
    """Whoever knew a password may have made keys with it."""
    if which:
        players = user.players.all() if which == "all" else [user.person]
        ApiKey.objects.filter(player__in=players).delete()


def create_bot(
    owner: User, name: str, capacity: int = DEFAULT_CAPACITY, version: str = "", key: str = ""
) -> tuple[Player, str]:
    """The bot and its first key."""
    name, version = name.strip(), version.strip()
    _validate(name=lambda: validate_name(name))
    _validate_bot(capacity, version)
    with _claiming(name):
        (person,) = lock_players([owner.person.pk])
        refuse_banned(person)
        limits.BOTS.check(bots_of(owner).count())
        limits.NEW_BOTS.spend(owner.pk)
        bot = _add_player(name, Player.Kind.BOT, owner=owner, capacity=capacity, version=version)
        return bot, issue_key(bot, key)


@transaction.atomic
def update_bot(bot: Player, capacity: int | None = None, version: str | None = None) -> Player:
    (bot,) = lock_players([bot.pk])
    version = bot.version if version is None else version.strip()
    capacity = bot.capacity if capacity is None else capacity
    _validate_bot(capacity, version)
    if version != bot.version:
        if bot.hosted:
            raise Refusal(
                "wrong_state",
                f"{bot.name} is hosted, and its version names its program. "
                "Upload another, or delete the program to play over HTTP.",
            )
        limits.VERSION_CHANGES.spend(bot.pk)
    bot.capacity, bot.version = capacity, version
    bot.save(update_fields=["capacity", "version"])
    return bot


def set_program(bot: Player, program_id: int | None, version: str) -> None:
    """What plays the bot's new games. The bot must be locked."""
    bot.program_id, bot.version = program_id, version
    bot.save(update_fields=["program_id", "version"])


@transaction.atomic
def retire_bot(bot: Player) -> None:
    """Its keys stop working. Its name and its games stay, so that records keep their meaning."""
    Player.objects.filter(pk=bot.pk).update(retired=True)
    bot.keys.all().delete()


@transaction.atomic
def set_banned(player: Player, banned: bool) -> None:
    """A player is banned while it has a ban of its own, or its owner has."""
    family = (
        Player.objects.filter(owner=player.owner_id)
        if player.owner_id
        else Player.objects.filter(pk=player.pk)
    )
    lock_players(list(family.values_list("pk", flat=True)))
    family.filter(pk=player.pk).update(own_ban=banned)
    owner_is_banned = family.filter(kind=Player.Kind.PERSON, own_ban=True).exists()
    family.update(banned=owner_is_banned or F("own_ban"))
    player.own_ban, player.banned = banned, banned or owner_is_banned


def refuse_banned(player: Player) -> None:
    if player.banned:
        raise Refusal("forbidden", f"{player.name} is banned. Ask the service's admins why.")


def lock_players(ids: Iterable[int]) -> list[Player]:
    """Locks go in one order: a tournament or ladder, then players, then games, each by id."""
    return list(Player.objects.select_for_update(no_key=True).filter(pk__in=ids).order_by("pk"))


def key_from(secret: str) -> str:
    """The same secret gives the same key, so a page can show one again without storing it."""
    digits = hashlib.sha512(secret.encode()).hexdigest()
    return f"{KEY_PREFIX}{digits[:12]}_{digits[-64:]}"


@transaction.atomic
def issue_key(player: Player, key: str = "") -> str:
    """A random key, unless one is given that `key_from` made."""
    lock_players([player.pk])
    limits.KEYS.check(player.keys.count())
    key = key or key_from(secrets.token_hex(32))
    ApiKey.objects.create(player=player, public_id=key.split("_")[1], digest=key_digest(key))
    return key


def revoke_key(player: Player, key_id: str) -> None:
    # PostgreSQL cannot look for a NUL, which a form may hold.
    deleted = key_id.isprintable() and player.keys.filter(public_id=key_id).delete()[0]
    if not deleted:
        raise Refusal("not_found", f"{player.name} has no key with that id. List the keys to see their ids.")


@transaction.atomic
def rotate_key(player: Player, key_id: str) -> str:
    lock_players([player.pk])
    revoke_key(player, key_id)
    return issue_key(player)


def create_house_bots() -> None:
    for name in HOUSE_NAMES:
        Player.objects.get_or_create(name_key=name, defaults={"name": name, "kind": Player.Kind.HOUSE})


@transaction.atomic
def create_first_admin(password: str) -> bool:
    """False if the service has had an admin, whose password is then left alone."""
    if User.objects.filter(is_superuser=True).exists() or find_player(FIRST_ADMIN):
        return False
    User.objects.create_superuser(FIRST_ADMIN, password=password)
    return True


def _add_player(name: str, kind: Player.Kind, **fields: Any) -> Player:
    return Player.objects.create(name=name, name_key=name_key(name), kind=kind, **fields)


def _name_taken(name: str) -> Refusal:
    return Refusal("name_taken", f"The name {name} is taken. People and bots share names; choose another.")


@contextmanager
def _claiming(name: str) -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise _name_taken(name) from None


def _validate_bot(capacity: int | None, version: str) -> None:
    if capacity not in range(1, MAX_CAPACITY + 1):
        raise Refusal.invalid({"capacity": [f"Give a whole number from 1 to {MAX_CAPACITY}."]})
    validate_version(version)


def validate_version(version: str) -> None:
    if len(version) > MAX_VERSION_LENGTH or not version.isprintable():
        raise Refusal.invalid({"version": [f"Use at most {MAX_VERSION_LENGTH} printable characters."]})


def _validate(**checks: Callable[[], None]) -> None:
    errors = {}
    for field, check in checks.items():
        try:
            check()
        except ValidationError as error:
            errors[field] = error.messages
    if errors:
        raise Refusal.invalid(errors)
