"""A stand-in for the part of GitHub's REST API that maps use, as GitHub documents it."""

import re
import threading
from datetime import UTC, datetime
from urllib.parse import urlencode

from .stand_in import Reply

TOKEN = "made-up-token"
REPOSITORY = "larkspur/shop"
NOT_FOUND = Reply({"message": "Not Found"}, 404)
INVALID = Reply({"message": "Validation Failed"}, 422)


class GitHub:
    """Ids differ from numbers, and pages are short. `intercept` may answer or act first."""

    def __init__(self, sub_issues=True, dependencies=True, page_size=3):
        self.has = {"sub_issues": sub_issues, "dependencies/blocked_by": dependencies}
        self.page_size = page_size
        self.issues, self.comments, self.labels = {}, {}, []
        self.links = {route: {} for route in self.has}
        self.intercept = lambda request: None
        self.clock = lambda: datetime.now(UTC)
        self.user = {"login": "shop-bot", "type": "User"}
        self.roles, self.unassignable, self.drops_labels = {}, set(), False
        self._lock = threading.RLock()

    def __call__(self, request):
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return Reply({"message": "Bad credentials"}, 401)
        if reply := self.intercept(request):
            return reply
        with self._lock:
            return self._route(request)

    def open_issue(self, title, body="", labels=(), **more):
        number = len(self.issues) + 1
        self.issues[number] = {
            "id": 9000 - number,
            "number": number,
            "title": title,
            "body": body,
            "state": "open",
            "state_reason": None,
            "labels": [{"name": name} for name in labels if not self.drops_labels],
            "comments": 0,
            "html_url": f"https://github.example/{REPOSITORY}/issues/{number}",
            "repository_url": f"https://api.github.example/repos/{REPOSITORY}",
            **more,
            "assignees": self._assignable(more.get("assignees", ())),
        }
        return self.issues[number]

    def comment(self, number, body, outsider=None):
        id = 500 + len(self.comments)
        self.comments[id] = {
            "id": id,
            "issue": number,
            "body": body,
            "updated_at": self.clock().isoformat(),
            "user": {"login": outsider, "type": "User"} if outsider else self.user,
            "author_association": "NONE" if outsider else "MEMBER",
        }
        self.issues[number]["comments"] += 1
        return self.comments[id]

    def said_on(self, number):
        return [c["body"] for c in self.comments.values() if c["issue"] == number]

    def _route(self, request):
        path, is_read = request.path.removeprefix(f"/repos/{REPOSITORY}/"), request.method == "GET"
        if path == "/user":
            is_app = self.user["type"] == "Bot"
            return (
                Reply({"message": "Resource not accessible"}, 403) if is_app else Reply(self.user)
            )
        if asked := re.fullmatch(r"collaborators/(.+)/permission", path):
            return (
                Reply({"role_name": self.roles[asked[1]]}) if asked[1] in self.roles else NOT_FOUND
            )
        if path == "labels":
            return self._page(request, self.labels) if is_read else self._label(request.json)
        if path == "issues":
            return self._list(request) if is_read else Reply(self.open_issue(**request.json), 201)
        if edited := re.fullmatch(r"issues/comments/(\d+)", path):
            self.comments[int(edited[1])].update(request.json, updated_at=self.clock().isoformat())
            return Reply(self.comments[int(edited[1])])
        found = re.fullmatch(r"issues/(\d+)/?(.*)", path)
        if not found or int(found[1]) not in self.issues:
            return NOT_FOUND
        return self._on_issue(request, self.issues[int(found[1])], found[2])

    def _on_issue(self, request, issue, route):
        number, is_read = issue["number"], request.method == "GET"
        if not route:
            issue.update({} if is_read else request.json)
            return Reply(issue)
        if route == "comments" and is_read:
            return self._page(request, [c for c in self.comments.values() if c["issue"] == number])
        if route == "comments":
            return Reply(self.comment(number, request.json["body"]), 201)
        if route == "assignees":
            logins = self._assignable(request.json["assignees"])
            issue["assignees"] += [each for each in logins if each not in issue["assignees"]]
            return Reply(issue, 201)
        if not self.has.get(route):
            return NOT_FOUND
        linked = self.links[route].setdefault(number, [])
        if is_read:
            return self._page(request, [self.issues[n] for n in linked])
        if len(linked) >= (100 if route == "sub_issues" else 50):
            return INVALID
        id = request.json["sub_issue_id" if route == "sub_issues" else "issue_id"]
        others = [n for n, other in self.issues.items() if other["id"] == id and n not in linked]
        linked += others
        return Reply(issue, 201) if others else INVALID

    def _assignable(self, logins):
        return [{"login": login} for login in logins if login not in self.unassignable]

    def _label(self, label):
        if any(known["name"] == label["name"] for known in self.labels):
            return INVALID
        self.labels.append(label)
        return Reply(label, 201)

    def _list(self, request):
        wanted = {"name": request.query["labels"]}
        found = [i for i in self.issues.values() if i["state"] == "open" and wanted in i["labels"]]
        return self._page(request, found)

    def _page(self, request, items):
        page = int(request.query.get("page", 1))
        size = min(int(request.query.get("per_page", 30)), self.page_size)
        query = urlencode(request.query | {"page": page + 1})
        link = f'<http://{request.headers["Host"]}{request.path}?{query}>; rel="next"'
        more = {"Link": link} if page * size < len(items) else {}
        return Reply(items[(page - 1) * size : page * size], headers=more)
