"""For the services that tests share."""

from dominoes_service.settings import *  # noqa: F403

FIND_LOST_WAKE_UPS = False
