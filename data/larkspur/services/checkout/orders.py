"""How an order is kept and announced."""


def as_document(number: str, items: list[str]) -> dict[str, object]:
    # An order is one document, with its items inside (ADR-0001).
    return {"_id": number, "items": items}


def as_event(number: str, change: str) -> dict[str, str]:
    # Other services learn of orders only through these events (ADR-0002).
    return {"type": f"order.{change}", "subject": number}
