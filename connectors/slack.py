"""Posting to a Slack thread and reading its replies, as plain text both ways."""

import html
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from http.client import HTTPException
from typing import Any, NamedTuple

from ..ontology.errors import InputError, ServiceError
from .extras import optional
from .retry import retry_after

LONGEST_POST = 3_800
"""Characters after escaping. Slack splits a message above about 4,000."""

_MARKUP = re.compile(r"<([^<>|]*)(?:\|([^<>]*))?>")
_FROM_PEOPLE = (None, "thread_broadcast", "file_share")
# Slack allows one post a second in a channel, and 50 reads of threads a minute.
_GAPS = {"post": 1.05, "read": 1.25}
_PAGE = 200
_TIMEOUT_SECONDS = 10
_HINTS = {
    "not_in_channel": "Invite the app to the channel.",
    "channel_not_found": "Check DECISIS_SLACK_CHANNEL, and invite the app to that channel.",
    "is_archived": "Choose a channel that is not archived.",
    "missing_scope": "Give the app the scopes of its manifest, and install it again.",
    "not_allowed_token_type": "Set DECISIS_SLACK_READ_TOKEN to a user token.",
    "invalid_auth": "Check DECISIS_SLACK_TOKEN.",
}


class Thread(NamedTuple):
    channel: str
    ts: str


class Message(NamedTuple):
    ts: str
    user: str | None
    """None if no person wrote it."""
    text: str


class SlackError(ServiceError):
    def __init__(self, reason: str, retry_after: float | None = None) -> None:
        hint = _HINTS.get(reason, "It is tried again. Replies by other means still count.")
        super().__init__("slack-failed", f"Slack failed: {reason}.", hint)
        self.reason = reason
        self.retry_after = retry_after


class Pace:
    """Spaces calls to stay within Slack's limits. `last` is when each kind was last made."""

    def __init__(self, now: Callable[[], float], last: dict[str, float]) -> None:
        self._now = now
        self.last = last

    @contextmanager
    def turn(self, kind: str, sleep: Callable[[float], None]) -> Iterator[None]:
        gap = _GAPS[kind]
        # Another machine's clock may be ahead, so the wait is never longer than the gap.
        if (wait := min(self.last.get(kind, 0) + gap - self._now(), gap)) > 0:
            sleep(wait)
        try:
            yield
        finally:
            self.last[kind] = self._now()


class Slack:
    def __init__(
        self, token: str, channel: str, approvers: frozenset[str], read_token: str, url: str
    ) -> None:
        self.approvers = approvers
        self.sleep: Callable[[float], None] = time.sleep
        self._channel = channel
        self._sdk = optional("slack_sdk", "slack")
        # The library's own retry could post twice, and its wait on a 429 would outlast a timeout.
        self._writer, self._reader = (
            self._sdk.WebClient(each, url, _TIMEOUT_SECONDS, retry_handlers=[])
            for each in (token, read_token)
        )

    @classmethod
    def configured(cls) -> "Slack | None":
        """From the DECISIS_SLACK_* variables. None if they are not set."""
        names = [f"DECISIS_SLACK_{name}" for name in ("TOKEN", "CHANNEL", "APPROVERS")]
        token, channel, approvers = given = [os.environ.get(name, "").strip() for name in names]
        if not any(given):
            return None
        if missing := [name for name, value in zip(names, given, strict=True) if not value]:
            message = f"Slack is half set up: {' and '.join(missing)} must be set too."
            raise InputError("usage", message, f"Set all of {', '.join(names)}, or none.")
        url = os.environ.get("DECISIS_SLACK_URL") or "https://slack.com/api"
        if not url.startswith(("https://", "http://")):
            raise InputError("usage", "DECISIS_SLACK_URL is no HTTP address.", "Correct it.")
        read_token = os.environ.get("DECISIS_SLACK_READ_TOKEN") or token
        listed = frozenset(approvers.replace(",", " ").split())
        return cls(token, channel, listed, read_token, url.rstrip("/") + "/")

    def post(self, text: str, thread: Thread | None, pace: Pace) -> Thread:
        """Starts a thread, or adds to one. Nothing in `text` can mention, link or format."""
        answer = self._call(
            pace.turn("post", self.sleep),
            self._writer.chat_postMessage,
            channel=thread.channel if thread else self._channel,
            thread_ts=thread and thread.ts,
            text=escape(text),
            mrkdwn=False,
            unfurl_links=False,
            unfurl_media=False,
        )
        if thread is None and not (answer.get("channel") and answer.get("ts")):
            raise SlackError("its answer names no message")
        return thread or Thread(answer["channel"], answer["ts"])

    def replies(self, thread: Thread, after: str, pace: Pace) -> Iterator[Message]:
        """The messages later than `after`, oldest first. Pages are fetched as they are needed."""
        latest, cursor = _order(after), None
        while True:
            page = self._call(
                pace.turn("read", self.sleep),
                self._reader.conversations_replies,
                **thread._asdict(),
                oldest=after,
                limit=_PAGE,
                cursor=cursor,
            )
            # Every page may repeat the thread's first message.
            for message in sorted(page.get("messages") or (), key=lambda m: _order(m["ts"])):
                if _order(message["ts"]) > latest:
                    latest = _order(message["ts"])
                    yield Message(message["ts"], _author(message), plain(message.get("text", "")))
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return

    def _call(self, turn: AbstractContextManager[None], method: Any, **arguments: Any) -> Any:
        try:
            with turn:
                return method(**arguments)
        except self._sdk.errors.SlackApiError as error:
            raise _refusal(error.response) from None
        except (OSError, HTTPException, ValueError, self._sdk.errors.SlackClientError) as error:
            raise SlackError(f"it could not be reached ({type(error).__name__})") from None


def escape(text: str) -> str:
    return html.escape(text, quote=False)


def plain(text: str) -> str:
    """A message as its author typed it, without Slack's markup for links and mentions."""
    unmarked = _MARKUP.sub(_unmarked, text)
    return unmarked.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _unmarked(markup: re.Match[str]) -> str:
    target, label = markup[1], markup[2]
    if not label:
        return target
    if target.startswith(("@", "#", "!")):
        return f"#{label}" if target.startswith("#") else label
    # Slack makes a link of a bare host or mail address by itself.
    is_as_typed = target in (label, f"http://{label}", f"mailto:{label}")
    return label if is_as_typed else f"{label} ({target})"


def _author(message: dict[str, Any]) -> str | None:
    is_person = not message.get("bot_id") and message.get("subtype") in _FROM_PEOPLE
    return message.get("user") if is_person else None


def _order(ts: str) -> tuple[int, str]:
    seconds, _, fraction = ts.partition(".")
    return int(seconds), fraction.ljust(6, "0")


def _refusal(response: Any) -> SlackError:
    status = getattr(response, "status_code", None)
    data = getattr(response, "data", None)
    reason = data.get("error") if isinstance(data, dict) else None
    if status == 429 or reason == "ratelimited":
        headers = {name.lower(): str(value) for name, value in response.headers.items()}
        wait = retry_after(headers)
        return SlackError("ratelimited", 30 if wait is None else wait)
    is_code = isinstance(reason, str) and re.fullmatch(r"\w{1,60}", reason)
    return SlackError(str(reason) if is_code else f"an answer that cannot be read (HTTP {status})")
