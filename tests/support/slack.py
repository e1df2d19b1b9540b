"""A stand-in for the two methods of Slack's Web API that the gate calls."""

import itertools
from contextlib import contextmanager
from urllib.parse import parse_qsl

from .stand_in import Reply, stand_in

TOKEN, CHANNEL, APPROVER = "xoxb-test", "C1", "U1"
RATE_LIMITED = Reply({"ok": False, "error": "ratelimited"}, 429, {"Retry-After": 7})


def refusal(error):
    return Reply({"ok": False, "error": error})


class Workspace:
    """Its pages hold two replies, and each repeats the thread's first message."""

    def __init__(self):
        self.messages = []
        self.calls = []
        self.faults = {"chat.postMessage": [], "conversations.replies": []}
        """What the next calls of each method get in place of their answer; None lets one pass."""
        self.clock = lambda: None
        self.times = {method: [] for method in self.faults}
        self._clock = itertools.count(1)

    @property
    def threads(self):
        return [message for message in self.messages if not message.get("thread_ts")]

    @property
    def posts(self):
        return [message["text"] for message in self.messages if message.get("bot_id") == "B1"]

    def say(self, text, user=APPROVER, thread=-1, **more):
        self._add(text=text, user=user, thread_ts=self.threads[thread]["ts"], **more)

    def respond(self, request):
        is_json = "json" in request.headers.get("Content-Type", "")
        given = request.query | (
            request.json if is_json else dict(parse_qsl(request.body.decode()))
        )
        method = request.path.rpartition("/")[2]
        self.calls.append((method, given))
        self.times[method].append(self.clock())
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return refusal("invalid_auth")
        if self.faults[method] and (fault := self.faults[method].pop(0)):
            return fault
        if method == "chat.postMessage":
            posted = self._add(text=given["text"], thread_ts=given.get("thread_ts"), bot_id="B1")
            return Reply({"ok": True, "channel": CHANNEL, "ts": posted["ts"]})
        return self._replies(given)

    def _replies(self, given):
        parents = [message for message in self.threads if message["ts"] == given["ts"]]
        if not parents:
            return refusal("thread_not_found")
        later = [
            message
            for message in self.messages
            if message.get("thread_ts") == given["ts"] and message["ts"] > given.get("oldest", "")
        ]
        start = int(given.get("cursor") or 0)
        cursor = str(start + 2) if start + 2 < len(later) else ""
        page = parents + later[start : start + 2]
        return Reply({"ok": True, "messages": page, "response_metadata": {"next_cursor": cursor}})

    def _add(self, **message):
        self.messages.append(message | {"ts": f"1700000000.{next(self._clock):06}"})
        return self.messages[-1]


@contextmanager
def slack_stand_in():
    """A Workspace, whose `env` points decisis at it."""
    workspace = Workspace()
    with stand_in(workspace.respond) as server:
        workspace.env = {
            "DECISIS_SLACK_URL": f"{server.url}/api",
            "DECISIS_SLACK_TOKEN": TOKEN,
            "DECISIS_SLACK_CHANNEL": CHANNEL,
            "DECISIS_SLACK_APPROVERS": f"{APPROVER}, U2",
            "DECISIS_SLACK_POLL_SECONDS": "0.05",
        }
        yield workspace
