import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dominoes_service.settings")
django.setup()

from dominoes_service.gate.gate import Gate  # noqa: E402
from dominoes_service.running.layers import with_layers  # noqa: E402

application = with_layers(Gate())
