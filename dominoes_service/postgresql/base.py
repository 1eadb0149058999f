"""PostgreSQL, with sessions that cannot hold each other up for long, and that end when they cannot write."""

import time

from django.db.backends.postgresql import base

# Set after connecting, because PgBouncer refuses them as parameters of the connection.
SESSION = {
    "lock_timeout": "5s",
    # A hung process loses its locks after this.
    "idle_in_transaction_session_timeout": "30s",
    # Nor may a host that has vanished keep its session for the system's usual two hours.
    "tcp_keepalives_idle": "10",
    "tcp_keepalives_interval": "5",
    "tcp_keepalives_count": "3",
    # The prepared statements all go by key, and planning one afresh costs more than running it.
    "plan_cache_mode": "force_generic_plan",
    # Stale statistics make a small query look large, and compiling it then takes far longer than running it.
    "jit": "off",
    # So does starting a parallel worker for it.
    "max_parallel_workers_per_gather": "0",
}

# The operator's own `options` in DATABASE_URL come first.
_SET_UP = """
    SELECT set_config(name, value, false) FROM unnest(%s::text[], %s::text[]) AS wanted(name, value)
    JOIN pg_settings USING (name) WHERE source <> 'client'
"""


class DatabaseWrapper(base.DatabaseWrapper):
    def init_connection_state(self) -> None:
        super().init_connection_state()
        self.connection.execute(_SET_UP, [list(SESSION), list(SESSION.values())])
        # A session that began read-only stays so when the database recovers, so it must not be kept.
        if self.connection.execute("SHOW transaction_read_only").fetchone()[0] == "on":
            self.close_at = time.monotonic()
