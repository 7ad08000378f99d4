"""Tell systemd that the app is up and still answers, so that it restarts one that hangs."""

import contextlib
import http.client
import os
import socket
import ssl
import threading
from collections.abc import Callable


def report_to_systemd(healthy: Callable[[], bool], stop: threading.Event) -> None:
    address = os.environ.get("NOTIFY_SOCKET")
    if not address:
        return
    pause = int(os.environ.get("WATCHDOG_USEC", 10**8)) / 10**6 / 6
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        while not stop.is_set():
            if well := healthy():
                systemd.sendto(b"READY=1\nWATCHDOG=1", address.replace("@", "\0", 1) if address[0] == "@" else address)
            stop.wait(pause if well else min(pause, 1))


def answers(host: str, port: int, secure: bool, busy: contextlib.AbstractContextManager[object]) -> bool:
    """Whether our own server sends its page, and no record is stuck half made."""
    with busy:
        pass
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    connection = http.client.HTTPConnection(host, port, timeout=20)
    if secure:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # We are asking ourselves.
        connection = http.client.HTTPSConnection(host, port, timeout=20, context=context)
    with contextlib.suppress(OSError, http.client.HTTPException), contextlib.closing(connection):
        connection.request("HEAD", "/")
        return connection.getresponse().status == 200
    return False
