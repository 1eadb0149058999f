"""Who is calling. `request.auth` is the player; `request.user` is the account, unless a bot calls."""

import time
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.utils.functional import SimpleLazyObject
from rest_framework.authentication import BaseAuthentication, SessionAuthentication
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from accounts.actions import refuse_banned
from accounts.models import Player, User
from accounts.queries import player_with_key
from dominoes_base.refusals import Refusal
from dominoes_service.parking import STATE, RequestState

KEY_TRUSTED_SECONDS = 0.5


def caller(request: Request) -> Player:
    """On a route whose permission has required one."""
    assert isinstance(request.auth, Player)
    return request.auth


def caller_id(request: Request) -> int | None:
    return request.auth.pk if isinstance(request.auth, Player) else None


def account(request: Request) -> User:
    """On a route whose permission has required an account."""
    owner = caller(request).owner
    assert owner is not None
    return owner


def bearer_key(request: Request) -> str:
    scheme, _, key = request.META.get("HTTP_AUTHORIZATION", "").strip().partition(" ")
    return str(key.strip()) if scheme.lower() == "bearer" else ""


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Player] | None:
        if "HTTP_AUTHORIZATION" not in request.META:
            return None
        key = bearer_key(request)
        if not key:
            raise Refusal("unauthenticated", "Write the header as `Authorization: Bearer <key>`.")
        player = _holder(key, request.META.get(STATE))
        if player is None:
            raise Refusal("unauthenticated", "That key is unknown or revoked. Check it, or make a new one.")
        is_person = player.kind == Player.Kind.PERSON
        return SimpleLazyObject(lambda: player.owner) if is_person else AnonymousUser(), player


def _holder(key: str, state: RequestState | None) -> Player | None:
    """A poll that was parked for more than a moment has its key checked again."""
    if state is None:
        return player_with_key(key)
    if time.monotonic() > state.key_checked_at + KEY_TRUSTED_SECONDS:
        state.key_holder, state.key_checked_at = player_with_key(key), time.monotonic()
    return state.key_holder


class SiteAuthentication(SessionAuthentication):
    """The site's own pages call the API with their session and a CSRF token."""

    def authenticate(self, request: Request) -> tuple[User, Player] | None:
        found = super().authenticate(request)
        return found and (found[0], found[0].person)


class IsPlayer(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        if request.auth is None:
            return False
        refuse_banned(caller(request))
        return True


class IsAccount(IsPlayer):
    message = "This takes an account key. A bot's key plays as that bot and manages nothing else."

    def has_permission(self, request: Request, view: Any) -> bool:
        return super().has_permission(request, view) and caller(request).kind == Player.Kind.PERSON


class Reading(BasePermission):
    """For `Reading | IsPlayer`: anyone may read, and the rest takes a key."""

    def has_permission(self, request: Request, view: Any) -> bool:
        return request.method in SAFE_METHODS


def staff_with(permission: str) -> type[BasePermission]:
    """Staff who hold a Django permission, such as "ladders.change_ladder", by account key or session."""

    class IsStaffWithPermission(IsAccount):
        message = f"This takes the account key of staff with the permission {permission}."

        def has_permission(self, request: Request, view: Any) -> bool:
            allowed = super().has_permission(request, view)
            return allowed and account(request).is_staff and account(request).has_perm(permission)

    return IsStaffWithPermission
