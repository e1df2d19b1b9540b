"""The backend for a map in GitHub issues, with or without their native relationships."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime

from ....connectors.github import GitHub, GitHubError
from ....ontology.errors import InputError, ServiceError, combine, error_at
from ..markdown import quoted
from . import issues
from .claims import comment_text
from .issues import Issue
from .model import INDEX, INTERACTIONS, LABEL_PREFIX, Claim, MapPage, MapSnapshot, Ticket
from .page import read_page, with_children

_LABEL_COLOUR = "5b7fa6"


class GitHubTracker:
    def __init__(
        self,
        connect: Callable[[], GitHub],
        number: int,
        degraded: bool,
        clock: Callable[[], datetime],
    ) -> None:
        self.number = number
        self._connect = connect
        self._clock = clock
        self._degraded = degraded
        self._has_sub_issues = self._has_dependencies = not degraded
        self._is_indexed = degraded
        self._children: dict[int, Issue] = {}

    @property
    def backend(self) -> str:
        return "github" if self._has_dependencies and not self._is_indexed else "github-degraded"

    def start(self, title: str, body: str) -> None:
        with closing(self._connect()) as self._github:
            self._ensure_labels()
            for issue in self._github.each("issues", labels=issues.MAP_LABEL):
                if issue["title"] == title and "pull_request" not in issue:
                    hint = f"Work on it with --map {issue['number']}."
                    raise error_at(issue["html_url"], None, "map-exists", "already exists.", hint)
            labels = [issues.MAP_LABEL]
            made = self._github.send("POST", "issues", title=title, body=body, labels=labels)
            self.number = made["number"]
            if self._degraded or self._probe("sub_issues") is None:
                self.edit_page(lambda text: f"{text}\n## {INDEX}\n")

    @contextmanager
    def opened(self) -> Iterator[MapSnapshot]:
        with closing(self._connect()) as self._github:
            page = self._read_page()
            self._find_children(page)
            snapshot = MapSnapshot(page, [], self._clock())
            tickets, errors = [], []
            for _, issue in sorted(self._children.items()):
                try:
                    tickets.append(self._read_ticket(snapshot, issue))
                except InputError as error:
                    errors.append(error)
            if errors:
                raise combine(errors)
            yield replace(snapshot, tickets=tickets)

    def edit_page(self, change: Callable[[str], str]) -> None:
        self._edit_body(self.number, change)

    def create(self, snapshot: MapSnapshot, draft: Ticket) -> Ticket:
        self._ensure_labels()
        issue = self._github.send(
            "POST",
            "issues",
            title=draft.title,
            body=issues.draft_body(draft, self.number),
            labels=[LABEL_PREFIX + draft.type, LABEL_PREFIX + draft.interaction],
            **({"assignees": [draft.owner]} if draft.owner else {}),
        )
        self._children[issue["number"]] = issue
        ticket = replace(draft, number=issue["number"], link=issue["html_url"])
        with self._after(f"{ticket.link} was created"):
            self.adopt(ticket)
            if ticket.blockers:
                self.block(ticket, ticket.blockers)
        return replace(ticket, path=ticket.link)

    def block(self, ticket: Ticket, blockers: Sequence[int]) -> None:
        if not self._has_dependencies:
            self._edit_body(ticket.number, lambda body: issues.with_blockers(body, blockers))
            return
        for blocker in blockers:
            path = f"issues/{ticket.number}/dependencies/blocked_by"
            self._github.send("POST", path, issue_id=self._children[blocker]["id"])

    def claim(
        self, snapshot: MapSnapshot, ticket: Ticket, claim: Claim, owner: str, record: str | None
    ) -> Claim:
        body = comment_text(claim) + (f"\n{quoted(record)}\n" if record else "")
        own = self._github.send("POST", f"issues/{ticket.number}/comments", body=body)["id"]
        try:
            fresh = {id: c for id, c in self._claims(ticket).items() if snapshot.is_fresh(c)}
            if own not in fresh:
                message = "The claim was posted, but is not among the comments read back."
                raise ServiceError("claim-unverified", message, "Do not start. Claim it again.")
        except ServiceError:
            with suppress(ServiceError):
                self._withdraw(own, claim)
            raise
        first, winner = next(iter(fresh.items()))
        if winner.session != claim.session:
            self._withdraw(own, claim)
            return winner
        if first != own:
            # A renewal keeps its place in the order.
            self._github.send("PATCH", f"issues/comments/{first}", body=body)
            self._withdraw(own, claim)
        # Only the winner assigns: sessions may share a login, so a loser could not safely undo it.
        with self._after("The claim holds", "Claim it again to be assigned, or give --owner."):
            login = owner or self._github.get("/user")["login"]
            self._github.send("POST", f"issues/{ticket.number}/assignees", assignees=[login])
        return claim

    def release(self, ticket: Ticket) -> None:
        for id, claim in self._claims(ticket).items():
            if ticket.claim and claim.session == ticket.claim.session:
                self._withdraw(id, claim)

    def close(self, ticket: Ticket) -> None:
        path = f"issues/{ticket.number}"
        self._github.send("POST", f"{path}/comments", body=issues.closure_comment(ticket))
        reason = "completed" if ticket.status == "resolved" else "not_planned"
        self._github.send("PATCH", path, state="closed", state_reason=reason)
        if self._is_indexed:
            self.edit_page(lambda text: with_children(text, {ticket.number: True}))

    def strays(self) -> list[Ticket]:
        found = {
            issue["number"]: issue
            for word in INTERACTIONS
            for issue in self._github.each("issues", labels=LABEL_PREFIX + word)
            if "pull_request" not in issue
            and issue["number"] not in self._children
            and issues.parent_of(issue) == self.number
        }
        self._children |= found
        return [issues.read_issue(issue, []) for issue in found.values()]

    def adopt(self, ticket: Ticket) -> None:
        if self._has_sub_issues:
            id = self._children[ticket.number]["id"]
            self._github.send("POST", f"issues/{self.number}/sub_issues", sub_issue_id=id)
        if self._is_indexed:
            self.edit_page(lambda text: with_children(text, {ticket.number: False}))

    def _read_page(self) -> MapPage:
        issue = self._github.get(f"issues/{self.number}")
        if issues.MAP_LABEL not in issues.labels_of(issue):
            message = f"is no map: it lacks the label {issues.MAP_LABEL}."
            hint = "Check the number, or add the label."
            raise error_at(issue["html_url"], None, "no-map", message, hint)
        self._home = issue.get("repository_url")
        return read_page(issues.body_of(issue), issue["html_url"], issue["title"])

    def _probe(self, route: str) -> list[Issue] | None:
        """None if the route is unsupported. The map is known to exist, so 404 means just that."""
        try:
            return list(self._github.each(f"issues/{self.number}/{route}"))
        except GitHubError as error:
            if error.status != 404:
                raise
        self._github.get(f"issues/{self.number}")  # unless access to it has been lost since
        return None

    def _find_children(self, page: MapPage) -> None:
        native = None if self._degraded else self._probe("sub_issues")
        self._has_sub_issues, self._is_indexed = native is not None, page.index is not None
        if not self._degraded:
            self._has_dependencies = self._probe("dependencies/blocked_by") is not None
        if native is None and page.index is None:
            message = f"sub-issues cannot be used, and the map has no section `## {INDEX}`."
            hint = "Leave out --degraded, or add that section with a `- [ ] #N` line per ticket."
            raise error_at(page.path, None, "bad-map", message, hint)
        for issue in native or ():
            if self._is_foreign(issue):
                message, hint = "the ticket is in another repository.", "Move it to the map's."
                raise error_at(issue["html_url"], None, "bad-ticket", message, hint)
        self._children = {issue["number"]: issue for issue in native or ()}
        for number in sorted((page.index or {}).keys() - self._children.keys()):
            self._children[number] = self._github.get(f"issues/{number}")

    def _read_ticket(self, snapshot: MapSnapshot, issue: Issue) -> Ticket:
        path = f"issues/{issue['number']}"
        comments = list(self._github.each(f"{path}/comments")) if issue.get("comments", 1) else []
        ticket = issues.read_issue(issue, comments)
        native = []
        if self._has_dependencies:
            native = list(self._github.each(f"{path}/dependencies/blocked_by"))
        numbers = [blocker["number"] for blocker in native if not self._is_foreign(blocker)]
        foreign = [blocker["html_url"] for blocker in native if self._is_foreign(blocker)]
        claims = list(issues.claims_in(comments).values()) if ticket.is_open else []
        return replace(
            ticket,
            blockers=list(dict.fromkeys([*numbers, *ticket.blockers])),
            other_blockers=[*foreign, *ticket.other_blockers],
            claim=next(filter(snapshot.is_fresh, claims), claims[-1] if claims else None),
        )

    def _is_foreign(self, issue: Issue) -> bool:
        return issue.get("repository_url", self._home) != self._home

    def _claims(self, ticket: Ticket) -> dict[int, Claim]:
        return issues.claims_in(list(self._github.each(f"issues/{ticket.number}/comments")))

    def _withdraw(self, comment: int, claim: Claim) -> None:
        self._github.send("PATCH", f"issues/comments/{comment}", body=issues.withdrawal(claim))

    def _edit_body(self, number: int, change: Callable[[str], str]) -> None:
        """Reads it afresh: GitHub cannot refuse a write that rests on an old text."""
        issue = self._github.get(f"issues/{number}")
        if (body := change(issues.body_of(issue))) != issues.body_of(issue):
            body = body.replace("\n", "\r\n") if "\r\n" in (issue["body"] or "") else body
            self._github.send("PATCH", f"issues/{number}", body=body)

    def _ensure_labels(self) -> None:
        present = {label["name"].lower() for label in self._github.each("labels")}
        for name in (name for name in issues.LABELS if name not in present):
            try:
                self._github.send("POST", "labels", name=name, color=_LABEL_COLOUR)
            except GitHubError as error:
                if error.status != 422:  # another session has just made it
                    raise

    @contextmanager
    def _after(self, done: str, hint: str = "") -> Iterator[None]:
        """GitHub has no transactions, so a failure says what was done before it."""
        try:
            yield
        except ServiceError as error:
            hint = hint or "Run `decisis map verify --repair`, then check its blockers."
            raise ServiceError(error.code, f"{done}, but then: {error.message}", hint) from None
