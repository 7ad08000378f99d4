"""When a photo was taken, and who says so."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

UNTRUSTED = "untrusted"
MANUAL = "manual"  # the source of a time or a place that a person typed


@dataclass(frozen=True)
class Moment:
    time: str  # ISO 8601, with its offset from UTC where that is known; a manual one may be a date alone
    source: str  # gps, network, phone, exif, manual or untrusted


def untrusted_now() -> Moment:
    return Moment(datetime.now(UTC).isoformat(timespec="seconds"), UNTRUSTED)


def lies_ahead(time: datetime, now: Moment) -> bool:
    """Whether no photo can have been taken then. A day allows for unknown zones."""
    latest = datetime.fromisoformat(now.time) + timedelta(days=1)
    if now.source == UNTRUSTED:  # Such a clock lags, but this code did not run before 2027.
        latest = max(latest, datetime(2027, 1, 1, tzinfo=UTC)) + timedelta(days=365)
    return time.replace(tzinfo=time.tzinfo or UTC) > latest
