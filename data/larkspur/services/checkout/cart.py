"""The basket, and what it costs."""

DELIVERY = 4.9
FREE_DELIVERY_FROM = 50


def total(prices: list[float]) -> float:
    goods = sum(prices)
    return goods if goods >= FREE_DELIVERY_FROM else goods + DELIVERY
