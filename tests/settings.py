"""The service's settings, kept away from the developer's own data folder and servers."""

import atexit
import os
import shutil
import tempfile

for name in list(os.environ):
    if name in ("DATABASE_URL", "REDIS_URL") or (name.startswith("DOMINOES_") and "_TEST" not in name):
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
