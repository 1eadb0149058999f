from django.apps import AppConfig


class LaddersConfig(AppConfig):
    name = "ladders"

    def ready(self) -> None:
        from games.signals import game_ended
        from ladders.tasks import queue_settling

        game_ended.connect(queue_settling)
