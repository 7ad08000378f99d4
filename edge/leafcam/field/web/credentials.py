"""The device's access key and certificate, made on first use and kept up to date."""

import secrets
import socket
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import ifaddr

from leafcam.base.atomic import replacing
from leafcam.base.certificates import new_certificate, new_private_key, renewed
from leafcam.base.errors import LeafcamError
from leafcam.base.moment import UNTRUSTED, Moment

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
            (scratch / private_key.name).write_text(pem := new_private_key())
            (scratch / certificate.name).write_text(new_certificate(pem, own_names(), datetime.now(UTC)))
    key = access_key.read_text(encoding="utf-8-sig").strip()
    if len(key) < MIN_KEY_LENGTH or not (key.isascii() and key.isalnum()):
        raise LeafcamError(
            f"{access_key} must hold at least {MIN_KEY_LENGTH} letters and digits, and nothing else",
            f"Mend it, or delete {folder} to have a new key made",
        )
    return Credentials(key, certificate, private_key)


def renew(credentials: Credentials, now: Moment) -> bool:
    """Whether the certificate had to be replaced."""
    try:
        old, key = credentials.certificate.read_text(), credentials.private_key.read_text()
        new = renewed(old, key, own_names(), datetime.fromisoformat(now.time), now.source != UNTRUSTED)
    except ValueError:
        raise LeafcamError(
            f"The certificate in {credentials.certificate.parent} is damaged",
            "Delete that folder to have new keys made",
        ) from None
    if new != old:
        with replacing(credentials.certificate) as scratch:
            scratch.write_text(new)
    return new != old


def own_names() -> set[str]:
    """Without IPv6 addresses, which change daily."""
    addresses = {str(each.ip) for adapter in ifaddr.get_adapters() for each in adapter.ips if each.is_IPv4}
    local = f"{socket.gethostname().lower().removesuffix('.local')}.local"
    return {"localhost", "127.0.0.1", *addresses, *[local] * local.isascii()}
