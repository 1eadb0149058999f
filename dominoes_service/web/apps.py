from django.apps import AppConfig


class WebConfig(AppConfig):
    name = "dominoes_service.web"
