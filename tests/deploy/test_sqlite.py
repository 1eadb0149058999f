"""No write to the embedded database is made outside the lock, so none can race a checkpoint."""

import fcntl
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from django.db import OperationalError
from django.db.utils import ConnectionHandler

from dominoes_base.database_errors import BUSY, diagnose
from dominoes_service.environment import embedded_database
from dominoes_service.sqlite import base

READS = ["SELECT n FROM t", "\n WITH updated_at AS (SELECT n FROM t)\n SELECT n FROM updated_at"]
WRITES = [
    "INSERT INTO t VALUES (3)",
    "\n update t SET n = n + 1 RETURNING n",
    "WITH gone AS (SELECT 1)\n DELETE FROM t WHERE n IN gone",
    "CREATE TABLE u (n)",
    "PRAGMA wal_checkpoint",
]


@pytest.fixture
def connect(tmp_path, django_db_blocker):
    config = embedded_database(tmp_path)
    config["OPTIONS"]["timeout"] = 0.05
    opened = []

    def connect():
        opened.append(ConnectionHandler({"default": config})["default"])
        opened[-1].inc_thread_sharing()
        return opened[-1].cursor()

    with django_db_blocker.unblock():
        connect().execute("CREATE TABLE t AS SELECT 1 AS n UNION SELECT 2")
        yield connect
        for database in opened:
            database.close()


@contextmanager
def locked_as_by_another_process(folder):
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


@pytest.mark.parametrize("write", WRITES)
def test_a_write_outside_a_transaction_waits_for_the_lock_and_a_read_does_not(connect, tmp_path, write):
    cursor = connect()
    with locked_as_by_another_process(tmp_path):
        with pytest.raises(OperationalError) as refusal:
            cursor.execute(write)
        with pytest.raises(OperationalError):
            cursor.executemany("INSERT INTO t VALUES (%s)", [[3]])
        for read in READS:
            assert cursor.execute(read).fetchall() == [(1,), (2,)]

    assert diagnose(refusal.value) == BUSY
    cursor.execute(write)


def test_a_write_that_returns_rows_is_committed_before_the_lock_is_let_go(connect):
    writer = connect()

    writer.execute("UPDATE t SET n = n * 10 RETURNING n")

    assert connect().execute("SELECT sum(n) FROM t").fetchone() == (30,)
    assert (writer.rowcount, writer.fetchone(), writer.fetchall()) == (2, (10,), [(20,)])


def test_a_transaction_holds_the_lock_to_its_end(connect, tmp_path):
    database = connect().db

    database.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
    with pytest.raises(BlockingIOError), locked_as_by_another_process(tmp_path):
        pass
    database.commit()
    database.set_autocommit(True)

    connect().execute("INSERT INTO t VALUES (3)")


def test_a_request_passes_the_queue_of_workers_and_one_that_gives_up_leaves_it(connect, tmp_path):
    def write():
        with closing(connect().db) as database:
            database.cursor().execute("INSERT INTO t VALUES (3)")

    with ThreadPoolExecutor(1, initializer=base.write_as_a_worker) as worker:
        with base._among_workers:
            write()
            assert diagnose(worker.submit(write).exception()) == BUSY
        with locked_as_by_another_process(tmp_path):
            assert diagnose(worker.submit(write).exception()) == BUSY
        worker.submit(write).result()

    assert connect().execute("SELECT count(*) FROM t").fetchone() == (4,)
