"""Turns order events into parcels."""


def is_new(event_id: str, seen: set[str]) -> bool:
    # An event may arrive twice, see ADR-0002.
    return event_id not in seen
