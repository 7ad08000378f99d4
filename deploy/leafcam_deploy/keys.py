"""A card's own secrets: its hotspot's passphrase, the app's access key and its certificate."""

import ipaddress
import json
import secrets
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from leafcam.base.errors import LeafcamError
from leafcam_deploy.installer.places import ADDRESS, PORT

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
        network = f"leafcam-{_random(4)}"
        return cls(network, _random(16), _random(20), *_certificate(network))

    @classmethod
    def parse(cls, content: bytes) -> "Keys":
        try:
            keys = cls(**json.loads(content))
            x509.load_pem_x509_certificate(keys.certificate.encode())
            serialization.load_pem_private_key(keys.private_key.encode(), None)
        except (AttributeError, TypeError, ValueError):
            raise LeafcamError("The card's leafcam/keys.json is damaged", "Flash it with --new-keys") from None
        return keys

    def as_json(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @property
    def url(self) -> str:
        return f"https://{ADDRESS}:{PORT}/#key={self.access_key}"

    @property
    def fingerprint(self) -> str:
        return x509.load_pem_x509_certificate(self.certificate.encode()).fingerprint(hashes.SHA256()).hex(":").upper()


def _random(length: int) -> str:
    return "".join(secrets.choice(ALPHABET) for _ in range(length))


def _certificate(name: str) -> tuple[str, str]:
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])
    addresses = [x509.IPAddress(ipaddress.ip_address(each)) for each in (ADDRESS, "127.0.0.1")]
    # It must outlast the card, and hold whatever date a Pi without a clock wakes up to.
    start, end = datetime(2020, 1, 1, tzinfo=UTC), datetime(2060, 1, 1, tzinfo=UTC)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number(), start, end)
        .add_extension(x509.SubjectAlternativeName(addresses), critical=False)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem).decode(), private.decode()
