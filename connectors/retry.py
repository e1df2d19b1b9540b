"""Reads how long a service asks its callers to wait."""

from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds in `Retry-After`, which may be a number or a date. Names are in lower case."""
    written = headers.get("retry-after", "").strip()
    if written.isascii() and written.isdecimal():
        return float(written[:20])
    then = _seconds(written)
    return None if then is None else seconds_until(then, headers)


def seconds_until(then: float, headers: Mapping[str, str]) -> float | None:
    """The wait until a time on the service's own clock, which the `Date` of its answer gives."""
    now = _seconds(headers.get("date", ""))
    return None if now is None else max(then - now, 0)


def _seconds(date: str) -> float | None:
    try:
        parts = parsedate_tz(date)
        return mktime_tz(parts) if parts else None
    except (OverflowError, ValueError):
        return None
