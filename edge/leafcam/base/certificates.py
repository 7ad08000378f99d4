"""A unit's own certificate, made to Apple's rules: for a server, with all of its names, and for 825 days at most."""

import contextlib
import hashlib
import ipaddress
from collections.abc import Collection
from datetime import datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

LIFE = timedelta(days=824)  # Both its first second and its last count.
SLACK = timedelta(days=2)  # for a phone whose clock is behind
RENEW_BEFORE = timedelta(days=60)
MAX_NAMES = 30
FOR_SERVERS = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])
PEM = serialization.Encoding.PEM


def new_private_key() -> str:
    key = ec.generate_private_key(ec.SECP256R1())
    return key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode()


def fingerprint(private_key: str) -> str:
    """Of the public key, which stays the same when the certificate is renewed."""
    form = serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    return hashlib.sha256(_key(private_key).public_key().public_bytes(*form)).digest().hex(":").upper()


def new_certificate(private_key: str, names: Collection[str], now: datetime) -> str:
    key, start = _key(private_key), now - SLACK
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"leafcam {fingerprint(private_key)[:11]}")])
    builder = x509.CertificateBuilder(
        subject, subject, key.public_key(), x509.random_serial_number(), start, start + LIFE
    )
    builder = builder.add_extension(x509.SubjectAlternativeName(map(_general_name, sorted(names))), critical=False)
    return builder.add_extension(FOR_SERVERS, critical=False).sign(key, hashes.SHA256()).public_bytes(PEM).decode()


def renewed(certificate: str, private_key: str, names: Collection[str], now: datetime, trusted: bool) -> str:
    """The same certificate while it serves. A clock that nobody vouches for never moves good dates."""
    old = x509.load_pem_x509_certificate(certificate.encode())
    if old.issuer != old.subject or not old.subject.rfc4514_string().startswith("CN=leafcam"):
        return certificate  # It is the user's own.
    start, end = old.not_valid_before_utc, old.not_valid_after_utc
    values = [extension.value for extension in old.extensions]
    had = {str(name.value) for value in values if isinstance(value, x509.SubjectAlternativeName) for name in value}
    dates_serve = end - start <= LIFE and (not trusted or start <= now < end - RENEW_BEFORE)
    if dates_serve and FOR_SERVERS in values and had >= set(names):
        return certificate
    # Earlier addresses stay, so that going between two networks does not make the phone warn each time.
    wanted = had.union(names) if len(had) < MAX_NAMES else names
    return new_certificate(private_key, wanted, start + SLACK if dates_serve else now)


def _key(pem: str) -> ec.EllipticCurvePrivateKey:
    key = serialization.load_pem_private_key(pem.encode(), None)
    if not isinstance(key, ec.EllipticCurvePrivateKey):
        raise ValueError("it is no elliptic-curve key")
    return key


def _general_name(name: str) -> x509.GeneralName:
    with contextlib.suppress(ValueError):
        return x509.IPAddress(ipaddress.ip_address(name))
    return x509.DNSName(name)
