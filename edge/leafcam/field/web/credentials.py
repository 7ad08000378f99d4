"""The device's access key and certificate, made on first use."""

import secrets
import socket
import subprocess
from pathlib import Path
from typing import NamedTuple

from leafcam.base.atomic import replacing
from leafcam.base.errors import LeafcamError

MIN_KEY_LENGTH = 12


class Credentials(NamedTuple):
    access_key: str
    certificate: Path
    private_key: Path


def credentials_in(folder: Path) -> Credentials:
    access_key, certificate, private_key = (
        folder / name for name in ("access-key", "certificate.pem", "private-key.pem")
    )
    if not folder.exists():
        with replacing(folder) as scratch:
            scratch.mkdir(0o700)
            (scratch / access_key.name).write_text(secrets.token_hex(10) + "\n")
            _make_certificate(scratch / certificate.name, scratch / private_key.name)
    key = access_key.read_text(encoding="utf-8-sig").strip()
    if len(key) < MIN_KEY_LENGTH or not (key.isascii() and key.isalnum()):
        raise LeafcamError(
            f"{access_key} must hold at least {MIN_KEY_LENGTH} letters and digits, and nothing else",
            f"Mend it, or delete {folder} to have a new key made",
        )
    return Credentials(key, certificate, private_key)


def _make_certificate(certificate: Path, private_key: Path) -> None:
    names = f"subjectAltName=DNS:localhost,DNS:{socket.gethostname()}.local,IP:127.0.0.1"
    key_options = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes", "-keyout", str(private_key))
    options = ("-x509", "-days", "7300", "-subj", "/CN=leafcam", "-addext", names, "-out", str(certificate))
    try:
        subprocess.run(["openssl", "req", *key_options, *options], capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        raise LeafcamError("No certificate could be made for HTTPS", "Install openssl") from None
