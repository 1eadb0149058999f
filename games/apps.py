from typing import Any

from django.apps import AppConfig
from django.db import transaction
from django.db.models.signals import post_delete

from games import notify


class GamesConfig(AppConfig):
    name = "games"

    def ready(self) -> None:
        post_delete.connect(_end_polls_of_key, sender="accounts.ApiKey")


def _end_polls_of_key(instance: Any, **_: Any) -> None:
    """A woken poll has its key checked again."""
    transaction.on_commit(lambda: notify.wake([notify.keys_topic(instance.player_id)]), robust=True)
