"""Times. Those that ukg stores are in UTC, with no zone."""

from datetime import UTC, datetime

UNITS = (("day", 86400), ("hour", 3600), ("minute", 60))


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def ago(time: datetime) -> str:
    """Such as `3 hours ago`. A time long past, or yet to come, is given as its date."""
    seconds = (now() - time.replace(tzinfo=None)).total_seconds()
    if not -60 < seconds < 30 * 86400:
        return f"{time.day} {time:%b %Y}"
    for unit, length in UNITS:
        if (count := int(seconds // length)) > 0:
            return f"{count} {unit}{'s' * (count > 1)} ago"
    return "just now"
