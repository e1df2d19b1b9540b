"""Asks for a second factor on a device that it has not seen."""


def needs_second_factor(device: str, known: set[str]) -> bool:
    return device not in known
