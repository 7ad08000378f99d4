"""Run leafcam's commands in forks of one warm process, and kill them. A start then costs milliseconds."""

import contextlib
import itertools
import multiprocessing
import os
import signal
import sqlite3
import sys
from pathlib import Path
from unittest import mock

import leafcam.field.web.server  # noqa: F401
from leafcam.cli import main

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["kills", "ai_edge_litert.interpreter"])


def _run(arguments, output, fatal_statement):
    os.setsid()
    sys.stdout = os.fdopen(output.fileno(), "w")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    connect, statements = sqlite3.connect, itertools.count(1)

    def count(_):
        if next(statements) == fatal_statement:
            os.kill(os.getpid(), signal.SIGKILL)

    def traced(*given, **options):
        database = connect(*given, **options)
        database.set_trace_callback(count)
        return database

    sqlite3.connect = traced
    sys.exit(main(arguments))


@contextlib.contextmanager
def forked(*arguments, fatal_statement=None):
    """Yields the process and its output. It dies just before it runs that SQL statement, counted from 1."""
    reading, writing = FORKS.Pipe(duplex=False)
    process = FORKS.Process(target=_run, args=(list(map(str, arguments)), writing, fatal_statement))
    # The server of forks finds this file by the environment, and not by sys.path.
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent)):
        process.start()
    writing.close()
    try:
        with reading, os.fdopen(reading.fileno(), closefd=False) as output:
            yield process, output
    finally:
        process.kill()
        process.join()
