from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from accounts import limits
from accounts.groups.queries import is_in_any_group
from accounts.models import Player, User
from accounts.names import name_key


class LimitedBackend(ModelBackend):
    """Every password check comes through here: the API's, the site's and the admin's.

    Past a limit it raises a `Refusal`.
    """

    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **kwargs: Any,
    ) -> User | None:
        network = limits.network_of(request.META.get("REMOTE_ADDR", "") if request else "")
        account = _password_guessed_at(username or "")
        guesses = {limits.WRONG_PASSWORDS: f"{account} {network}", limits.WRONG_PASSWORDS_ANYWHERE: account}
        limits.PASSWORDS_FROM_ADDRESS.spend(network)
        # Counted before the check, so that guesses sent in parallel cannot outrun the limit.
        for rate, subject in guesses.items():
            rate.spend(subject)
        user = super().authenticate(request, username, password, **kwargs)
        if user:
            for rate, subject in guesses.items():
                rate.refund(subject)
            if is_in_any_group(user.pk):
                # A class shares one address. Checking a password is costly, so the account bears it instead.
                limits.PASSWORDS_FROM_ADDRESS.refund(network)
                limits.PASSWORDS_OF_MEMBER.spend(user.pk)
        return user


def _password_guessed_at(username: str) -> str:
    """Guesses count against one password of an account, so a new one lifts the lock, however it was set."""
    name = name_key(username)
    owner = User.objects.filter(players__kind=Player.Kind.PERSON, players__name_key=name)
    stored = owner.values_list("password", flat=True).first() or ""
    return f"{name} {salted_hmac(__name__, stored, algorithm='sha256').hexdigest()[:12]}"
