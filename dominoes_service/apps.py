from importlib import import_module

from django.apps import AppConfig


class ServiceConfig(AppConfig):
    name = "dominoes_service"

    def ready(self) -> None:
        import_module("dominoes_service.celery")  # Every process queues tasks through this application.
