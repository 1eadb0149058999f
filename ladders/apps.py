from django.apps import AppConfig
from django.db.models.signals import pre_save


class LaddersConfig(AppConfig):
    name = "ladders"

    def ready(self) -> None:
        from games.signals import game_ended
        from ladders.actions.closing import note_closing_version
        from ladders.tasks import queue_settling

        game_ended.connect(queue_settling)
        pre_save.connect(note_closing_version, sender="accounts.Player")
