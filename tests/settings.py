"""The service's settings, kept away from the developer's own data folder and servers."""

import atexit
import gc
import os
import shutil
import tempfile

gc.set_threshold(50_000)  # Loading Django and the tests makes much, and little garbage.
# The tests' matrices are small, so more threads would only spin on the other workers' cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

for name in list(os.environ):
    # Celery prefers CELERY_BROKER_URL to the application's own broker.
    if name.startswith(("DATABASE_URL", "REDIS_URL", "CELERY_", "DOMINOES_")) and "_TEST" not in name:
        del os.environ[name]

_data_dir = os.environ["DOMINOES_DATA_DIR"] = tempfile.mkdtemp(prefix="dominoes-test-")
atexit.register(shutil.rmtree, _data_dir, ignore_errors=True)

if os.environ.get("DOMINOES_TEST_DATABASE") == "postgres":
    # The port is that of a throwaway server, filled in by conftest.py once it has started one.
    os.environ["DATABASE_URL"] = "postgresql://dominoes@127.0.0.1:1/postgres"

from dominoes_service.settings import *  # noqa: E402, F403
from dominoes_service.settings import DATA_DIR, DATABASES  # noqa: E402

if "DATABASE_URL" not in os.environ:
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"

RATE_LIMITS = False
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each new test client lists every static file.
WHITENOISE_AUTOREFRESH = True
