"""Serve the app with cheroot: plain HTTP on loopback, HTTPS anywhere else."""

import contextlib
import logging
import socket
import ssl
import threading
from typing import Any

from cheroot import server, wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter
from flask import Flask

from leafcam.base.errors import LeafcamError
from leafcam.field.web.credentials import Credentials, renew
from leafcam.hardware.clock import Clock

RENEWAL_SECONDS = 10
USE_HTTPS = b"HTTP/1.0 400 Bad Request\r\n\r\nThis app speaks only HTTPS. Put https:// before its address.\n"


class _Request(server.HTTPRequest):
    def send_headers(self) -> None:
        # To keep a connection open, cheroot would read the rest of a refused upload into memory.
        if self.chunked_read or getattr(self.rfile, "remaining", False):
            self.close_connection = True
        super().send_headers()


class _Tls(BuiltinSSLAdapter):
    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, str]]:
        """With no handshake: cheroot calls this in the one thread that accepts, which a silent phone would hold."""
        wrapped = self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False)
        return wrapped, {"wsgi.url_scheme": "https", "HTTPS": "on"}


class _Connection(server.HTTPConnection):
    RequestHandlerClass = _Request
    is_new = True

    def communicate(self) -> bool:
        if not isinstance(self.socket, ssl.SSLSocket) or self.socket.version():
            return bool(super().communicate())  # type: ignore[no-untyped-call]
        # A worker takes the handshake as far as it goes without waiting, and hands the connection back.
        self.socket.setblocking(False)
        try:
            self.socket.do_handshake()
        except ssl.SSLWantReadError:
            pass
        except OSError as error:
            if getattr(error, "reason", None) == "HTTP_REQUEST":
                with contextlib.suppress(OSError):
                    socket.socket.send(self.socket, USE_HTTPS)
            return False
        self.socket.settimeout(self.server.timeout)
        return True


class _Server(wsgi.Server):
    ConnectionClass = _Connection
    keep_alive_conn_limit = 100

    def process_conn(self, conn: Any) -> None:
        # Browsers open spare connections. One gets a worker only when it has something to say.
        is_new, conn.is_new = conn.is_new, False
        (self.put_conn if is_new else super().process_conn)(conn)

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        # Phones drop connections all day, and do so on purpose until they accept our certificate.
        if level >= logging.ERROR:
            super().error_log(msg, level, traceback)


def listen(app: Flask, host: str, port: int, credentials: Credentials | None) -> tuple[Any, str]:
    """A server that is bound but not yet serving, and its URL."""
    web = _Server((host, port), app, numthreads=8, server_name="leafcam", timeout=20, shutdown_timeout=2)
    web.max_request_header_size = 32_000
    if credentials:
        web.ssl_adapter = _Tls(str(credentials.certificate), str(credentials.private_key))
    try:
        web.prepare()
    except (OSError, OverflowError) as error:
        raise LeafcamError(
            f"Cannot listen on {host} port {port} ({error})", "Choose another --port or --host"
        ) from None
    name = f"{socket.gethostname()}.local" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return web, f"{'https' if credentials else 'http'}://{name}:{web.bind_addr[1]}/"


def keep_certificate_fresh(web: Any, credentials: Credentials, clock: Clock, stop: threading.Event) -> None:
    """The true date, and the hotspot's address, may come long after the start."""
    while not stop.wait(RENEWAL_SECONDS):
        with contextlib.suppress(OSError, LeafcamError):  # The certificate in use still serves.
            if renew(credentials, clock.now()):
                web.ssl_adapter = _Tls(str(credentials.certificate), str(credentials.private_key))
