"""A card's own secrets: its hotspot's passphrase, the app's access key and its certificate."""

import json
import secrets
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

from leafcam.base.certificates import fingerprint, new_certificate, new_private_key, renewed
from leafcam.base.errors import LeafcamError
from leafcam_deploy.installer.places import ADDRESS, PORT

NAMES = (ADDRESS, "127.0.0.1", "localhost", "raspberrypi.local")  # The unit adds any other that it turns out to have.
ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # no letter that a printout lets one take for another


@dataclass(frozen=True)
class Keys:
    network: str
    passphrase: str
    access_key: str
    certificate: str
    private_key: str

    @classmethod
    def new(cls) -> "Keys":
        key = new_private_key()
        return cls(
            f"leafcam-{_random(4)}", _random(16), _random(20), new_certificate(key, NAMES, datetime.now(UTC)), key
        )

    @classmethod
    def parse(cls, content: bytes) -> "Keys":
        try:
            keys = cls(**json.loads(content))
            fingerprint(keys.private_key)
            certificate = renewed(keys.certificate, keys.private_key, NAMES, datetime.now(UTC), trusted=True)
        except (AttributeError, TypeError, ValueError):
            raise LeafcamError("The card's leafcam/keys.json is damaged", "Flash it with --new-keys") from None
        return replace(keys, certificate=certificate)

    def as_json(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @property
    def url(self) -> str:
        return f"https://{ADDRESS}:{PORT}/#key={self.access_key}"

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.private_key)


def _random(length: int) -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(length))
