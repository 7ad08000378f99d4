import socket
import threading

import pytest

from helpers import field_app
from leafcam.hardware.watchdog import report_to_systemd


@pytest.fixture
def systemd(tmp_path_factory, monkeypatch):
    path = str(tmp_path_factory.mktemp("notify") / "s")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as listener:
        listener.bind(path)
        monkeypatch.setenv("NOTIFY_SOCKET", path)
        monkeypatch.setenv("WATCHDOG_USEC", "60000")
        yield listener


def test_the_app_reports_while_it_answers(systemd, lite, frames, tmp_path):
    systemd.settimeout(30)
    with field_app(lite.bundle, tmp_path / "data", f"files:{frames}"):
        assert [systemd.recv(100) for _ in range(3)] == [b"READY=1\nWATCHDOG=1"] * 3


def test_an_app_that_does_not_answer_says_nothing(systemd):
    stop = threading.Event()
    report_to_systemd(lambda: bool(stop.set()), stop)
    with pytest.raises(BlockingIOError):
        systemd.recv(100, socket.MSG_DONTWAIT)
