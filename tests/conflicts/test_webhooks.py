"""What Standard Webhooks and CloudEvents ask of a sender."""

import pytest

from decisis.connectors.webhooks import Webhook
from decisis.engine import ServiceError
from decisis.engine.conflicts.events import deliver
from support.gate import hold
from support.stand_in import Reply, stand_in


def test_retry_after_is_heeded(base, clock):
    hold(base)
    replies = [Reply({}, 503, {"Retry-After": 900}), Reply({})]
    with stand_in(lambda request: replies.pop(0)) as receiver:
        webhook = Webhook(receiver.url, b"key")
        with pytest.raises(ServiceError):
            deliver(base._context, webhook)
        clock.advance(seconds=899)
        assert deliver(base._context, webhook) == 0
        clock.advance(seconds=2)
        assert deliver(base._context, webhook) == 1


def test_410_ends_the_subscription(base, open_base, clock):
    hold(base)
    replies = [Reply({}, 410), Reply({})]
    with stand_in(lambda request: replies.pop(0)) as receiver:
        for _ in range(2):
            with pytest.raises(ServiceError, match="nothing more is sent"):
                deliver(open_base()._context, Webhook(receiver.url, b"key"))
            clock.advance(hours=1)
        assert len(receiver.requests) == 1
        assert deliver(base._context, Webhook(receiver.url, b"new key")) == 1


def test_each_store_is_a_source_of_its_own(base, open_base):
    other = open_base("other.db")
    conflict = hold(base)[2]
    hold(other)
    with stand_in(lambda request: Reply({})) as receiver:
        webhook = Webhook(receiver.url, b"key")
        deliver(base._context, webhook)
        deliver(other._context, webhook)
        base.reply(f"dismiss {conflict}")
        deliver(open_base()._context, webhook)
    first, second, third = (request.json["source"] for request in receiver.requests)
    assert first == third != second
