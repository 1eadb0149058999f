"""For the services that tests share."""

from tests.support.service_settings import *  # noqa: F403

FIND_LOST_WAKE_UPS = False
