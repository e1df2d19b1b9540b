"""Pays small refunds, and hands large ones to a person."""


def needs_a_person(amount: float) -> bool:
    return amount > 100
