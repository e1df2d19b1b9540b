"""Sending a CloudEvent to a receiver, signed as Standard Webhooks are."""

import base64
import hmac
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from ..ontology.errors import InputError, ServiceError
from .retry import retry_after

_TIMEOUT_SECONDS = 15


class WebhookError(ServiceError):
    """A delivery failed. The receiver may have asked for a pause, or for an end."""

    retry_after: float | None = None
    is_gone = False


@dataclass(frozen=True)
class Webhook:
    url: str = field(repr=False)
    key: bytes = field(repr=False)

    @classmethod
    def configured(cls) -> "Webhook | None":
        """From DECISIS_WEBHOOK_URL and DECISIS_WEBHOOK_SECRET. None if no URL is set."""
        url, secret = (os.environ.get(f"DECISIS_WEBHOOK_{name}") for name in ("URL", "SECRET"))
        if not url:
            return None
        if not url.startswith(("https://", "http://")):
            raise InputError("usage", "DECISIS_WEBHOOK_URL is no HTTP address.", "Correct it.")
        if not secret:
            hint = "Set DECISIS_WEBHOOK_SECRET to a secret that the receiver shares."
            raise InputError("usage", "Webhooks are signed, and no secret is set.", hint)
        return cls(url, _key(secret))

    def send(self, event: Mapping[str, Any], now: datetime) -> None:
        """Raises unless the receiver answers 2xx. A redirect is not followed."""
        import httpx

        body, sent = json.dumps(event, separators=(",", ":")), int(now.timestamp())
        signature = hmac.digest(self.key, f"{event['id']}.{sent}.{body}".encode(), "sha256")
        headers = {
            "content-type": "application/cloudevents+json",
            "webhook-id": event["id"],
            "webhook-timestamp": str(sent),
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        try:
            answer = httpx.post(self.url, content=body, headers=headers, timeout=_TIMEOUT_SECONDS)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise _failure(f"could not be reached ({type(error).__name__})") from None
        if answer.status_code == 410:
            raise gone()
        if not answer.is_success:
            failure = _failure(f"answered {answer.status_code}")
            failure.retry_after = retry_after(answer.headers)
            raise failure


def gone() -> WebhookError:
    message = "The webhook's receiver answered 410, so nothing more is sent to its address."
    hint = "Unset DECISIS_WEBHOOK_URL, or change it or DECISIS_WEBHOOK_SECRET to send again."
    error = WebhookError("webhook-gone", message, hint)
    error.is_gone = True
    return error


def _key(secret: str) -> bytes:
    if not secret.startswith("whsec_"):
        return os.fsencode(secret)
    try:
        return base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    except ValueError:
        message = "DECISIS_WEBHOOK_SECRET starts with whsec_, but no base64 follows."
        raise InputError("usage", message, "Copy the whole secret.") from None


def _failure(what: str) -> WebhookError:
    hint = "The event is kept, and sent again. Check DECISIS_WEBHOOK_URL and the receiver."
    return WebhookError("webhook-failed", f"The webhook's receiver {what}.", hint)
