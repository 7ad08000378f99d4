"""Serve the app with cheroot: plain HTTP on loopback, HTTPS anywhere else."""

import logging
import socket
from typing import Any

from cheroot import server, wsgi
from cheroot.ssl.builtin import BuiltinSSLAdapter
from flask import Flask

from leafcam.base.errors import LeafcamError
from leafcam.field.web.credentials import Credentials


class _Request(server.HTTPRequest):
    def send_headers(self) -> None:
        # To keep a connection open, cheroot would read the rest of a refused upload into memory.
        if self.chunked_read or getattr(self.rfile, "remaining", False):
            self.close_connection = True
        super().send_headers()


class _Connection(server.HTTPConnection):
    RequestHandlerClass = _Request


class _Server(wsgi.Server):
    ConnectionClass = _Connection

    def error_log(self, msg: str = "", level: int = logging.INFO, traceback: bool = False) -> None:
        # Phones drop connections all day, and do so on purpose until they accept our certificate.
        if level >= logging.ERROR:
            super().error_log(msg, level, traceback)


def listen(app: Flask, host: str, port: int, credentials: Credentials | None) -> tuple[Any, str]:
    """A server that is bound but not yet serving, and its URL."""
    web = _Server((host, port), app, numthreads=8, server_name="leafcam", timeout=20, shutdown_timeout=2)
    web.max_request_header_size = 32_000
    if credentials:
        web.ssl_adapter = BuiltinSSLAdapter(str(credentials.certificate), str(credentials.private_key))
    try:
        web.prepare()
    except (OSError, OverflowError) as error:
        raise LeafcamError(
            f"Cannot listen on {host} port {port} ({error})", "Choose another --port or --host"
        ) from None
    name = f"{socket.gethostname()}.local" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    return web, f"{'https' if credentials else 'http'}://{name}:{web.bind_addr[1]}/"
