"""The backend for a map in GitHub issues, with or without their native relationships."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime

from ....connectors.github import GitHub, GitHubError
from ....ontology.errors import InputError, ServiceError, combine, error_at
from ..escaping import quoted
from . import issues
from .claims import comment_text
from .issues import Issue
from .model import INDEX, INTERACTIONS, LABEL_PREFIX, MapPage, MapSnapshot, Ticket, TicketClaim
from .page import read_page, with_children

_LABEL_COLOUR = "5b7fa6"
# GitHub's limits. What goes beyond them is written into the bodies, as on a degraded map.
_MOST_SUB_ISSUES = 100
_MOST_DEPENDENCIES = 50
_MEMBERS = ("OWNER", "MEMBER", "COLLABORATOR")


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
        self._repository: str | None = None
        """Where the map was last found."""
        self._clock = clock
        self._degraded = degraded
        self._has_sub_issues = self._has_dependencies = not degraded
        self._is_indexed = degraded
        self._children: dict[int, Issue] = {}
        self._sub_issues = 0
        self._blockers, self._blocked = Counter[int](), Counter[int]()
        """How many native dependencies each ticket has, in each direction."""
        self._may_claim: dict[str, bool] = {}
        self.notes: list[str] = []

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
            _require_labels(made, labels)
            self.number = made["number"]
            if self._degraded or self._probe("sub_issues") is None:
                self.edit_page(lambda text: f"{text}\n## {INDEX}\n")

    @contextmanager
    def opened(self) -> Iterator[MapSnapshot]:
        with closing(self._connect()) as self._github:
            self._github.repository = self._repository or self._github.repository
            self.notes, self._may_claim = [], {}
            self._blockers, self._blocked = Counter(), Counter()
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
        labels = [LABEL_PREFIX + draft.type, LABEL_PREFIX + draft.interaction]
        issue = self._github.send(
            "POST",
            "issues",
            title=draft.title,
            body=issues.draft_body(draft, self.number),
            labels=labels,
            **({"assignees": [draft.owner]} if draft.owner else {}),
        )
        _require_labels(issue, labels)
        self._children[issue["number"]] = issue
        owner = self._assigned(issue, draft.owner)
        ticket = replace(draft, number=issue["number"], link=issue["html_url"], owner=owner)
        with self._after(f"{ticket.link} was created"):
            self.adopt(ticket)
            if ticket.blockers:
                self.block(ticket, ticket.blockers)
        return replace(ticket, path=ticket.link)

    def block(self, ticket: Ticket, blockers: Sequence[int]) -> None:
        written = []
        for blocker in blockers:
            most = max(self._blockers[ticket.number], self._blocked[blocker])
            if not self._has_dependencies or most >= _MOST_DEPENDENCIES:
                written.append(blocker)
                continue
            path = f"issues/{ticket.number}/dependencies/blocked_by"
            self._github.send("POST", path, issue_id=self._children[blocker]["id"])
            self._blockers[ticket.number] += 1
        if written:
            self._edit_body(ticket.number, lambda body: issues.with_blockers(body, written))

    def claim(
        self,
        snapshot: MapSnapshot,
        ticket: Ticket,
        claim: TicketClaim,
        owner: str,
        record: str | None,
    ) -> Ticket:
        body = comment_text(claim) + (f"\n{quoted(record)}\n" if record else "")
        posted = self._github.send("POST", f"issues/{ticket.number}/comments", body=body)
        own, author = posted["id"], posted.get("user") or {}
        try:
            if not self._counts(posted):
                message = f"{author['login']} may not manage this repository's issues."
                raise ServiceError(
                    "claim-unverified", message, "Ask for the role Triage or higher."
                )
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
            return replace(ticket, claim=winner)
        if first != own:
            # A renewal keeps its place in the order.
            self._github.send("PATCH", f"issues/comments/{first}", body=body)
            self._withdraw(own, claim)
        claimed = replace(ticket, claim=claim)
        if not owner and author.get("type") != "User":
            if not ticket.owner:
                self.notes.append("An app cannot be assigned. Name a visible owner with --owner.")
            return claimed
        # Only the winner assigns: sessions may share a login, so a loser could not safely undo it.
        login = owner or author["login"]
        with self._after("The claim holds", "Claim it again to be assigned."):
            issue = self._github.send(
                "POST", f"issues/{ticket.number}/assignees", assignees=[login]
            )
        return replace(claimed, owner=self._assigned(issue, login))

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
        listed = {ticket.number: False}
        if self._has_sub_issues and self._sub_issues < _MOST_SUB_ISSUES:
            id = self._children[ticket.number]["id"]
            self._github.send("POST", f"issues/{self.number}/sub_issues", sub_issue_id=id)
            self._sub_issues += 1
        elif not self._is_indexed:
            self._is_indexed = True
            listed = {n: not issues.is_open(issue) for n, issue in sorted(self._children.items())}
            self.notes.append(
                f"GitHub allows {_MOST_SUB_ISSUES} sub-issues, so the map now lists its tickets "
                f"under `## {INDEX}`."
            )
        if self._is_indexed:
            self.edit_page(lambda text: with_children(text, listed))

    def _read_page(self) -> MapPage:
        issue = self._github.get(f"issues/{self.number}")
        if issues.MAP_LABEL not in issues.labels_of(issue):
            message = f"is no map: it lacks the label {issues.MAP_LABEL}."
            hint = "Check the number, or add the label."
            raise error_at(issue["html_url"], None, "no-map", message, hint)
        self._home = issue.get("repository_url")
        # A map that was transferred, or whose repository was renamed, has answered from there.
        repository = "/".join((self._home or self._github.repository).split("/")[-2:])
        if (repository.lower(), issue["number"]) != (self._github.repository.lower(), self.number):
            self.notes.append(f"The map has moved to {issue['html_url']}.")
        self._github.repository, self.number = repository, issue["number"]
        self._repository = repository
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
        self._children = {issue["number"]: self._own(issue) for issue in native or ()}
        self._sub_issues = len(self._children)
        for number in sorted((page.index or {}).keys() - self._children.keys()):
            self._children[number] = self._own(self._github.get(f"issues/{number}"))

    def _own(self, issue: Issue) -> Issue:
        if self._is_foreign(issue):
            message, hint = "the ticket is in another repository.", "Move it to the map's."
            raise error_at(issue["html_url"], None, "bad-ticket", message, hint)
        return issue

    def _read_ticket(self, snapshot: MapSnapshot, issue: Issue) -> Ticket:
        path = f"issues/{issue['number']}"
        comments = list(self._github.each(f"{path}/comments")) if issue.get("comments", 1) else []
        ticket = issues.read_issue(issue, comments)
        native = []
        if self._has_dependencies:
            native = list(self._github.each(f"{path}/dependencies/blocked_by"))
        own = [blocker for blocker in native if not self._is_foreign(blocker)]
        self._blockers[ticket.number] = len(native)
        self._blocked.update(blocker["number"] for blocker in own)
        # What is closed blocks nothing. It is listed only if it is on the map.
        numbers = [b["number"] for b in own if b["number"] in self._children or issues.is_open(b)]
        numbers += (n for n in ticket.blockers if n in self._children or not self._is_closed(n))
        foreign = [b["html_url"] for b in native if self._is_foreign(b) and issues.is_open(b)]
        claims = list(self._claims_in(comments).values()) if ticket.is_open else []
        return replace(
            ticket,
            blockers=list(dict.fromkeys(numbers)),
            other_blockers=[*foreign, *ticket.other_blockers],
            claim=next(filter(snapshot.is_fresh, claims), claims[-1] if claims else None),
        )

    def _is_foreign(self, issue: Issue) -> bool:
        return issue.get("repository_url", self._home) != self._home

    def _claims(self, ticket: Ticket) -> dict[int, TicketClaim]:
        return self._claims_in(list(self._github.each(f"issues/{ticket.number}/comments")))

    def _claims_in(self, comments: Sequence[Issue]) -> dict[int, TicketClaim]:
        """The claims that count, by comment id, lowest first."""
        return {
            comment["id"]: claim
            for comment in sorted(comments, key=lambda comment: comment["id"])
            if (claim := issues.claim_in(comment)) and self._counts(comment)
        }

    def _counts(self, comment: Issue) -> bool:
        """Whether a comment's author may claim. On a public repository anyone can comment."""
        author = comment.get("user") or {}
        if comment.get("author_association") in _MEMBERS or author.get("type") != "User":
            return True
        # A private member of the organisation shows as an outsider, so the role is asked for.
        login = author["login"]
        if login not in self._may_claim:
            try:
                role = self._github.get(f"collaborators/{login}/permission").get("role_name")
            except GitHubError as error:
                if error.status not in (403, 404):
                    raise
                role = None  # Unknown. Two sessions on one ticket would be worse than a wait.
            self._may_claim[login] = role not in ("read", "none", "")
            if not self._may_claim[login]:
                self.notes.append(f"Claims by {login}, who may not manage issues, do not count.")
        return self._may_claim[login]

    def _is_closed(self, number: int) -> bool:
        """Whether an issue outside the map is known to be closed."""
        try:
            return not issues.is_open(self._github.get(f"issues/{number}"))
        except GitHubError as error:
            if error.status not in (404, 410):
                raise
            return False

    def _assigned(self, issue: Issue, login: str | None) -> str | None:
        """An issue's owners. GitHub drops in silence a login that it may not assign."""
        logins = issues.assignees_of(issue)
        if login and login.lower() not in map(str.lower, logins):
            self.notes.append(
                f"GitHub did not assign {login} to {issue['html_url']}. "
                "Check the login, and that both it and the token have access."
            )
        return ", ".join(logins) or None

    def _withdraw(self, comment: int, claim: TicketClaim) -> None:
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


def _require_labels(issue: Issue, labels: Sequence[str]) -> None:
    """GitHub drops in silence the labels of someone who may not set them."""
    if missing := [label for label in labels if label not in issues.labels_of(issue)]:
        message = f"{issue['html_url']} was created, but without {' and '.join(missing)}."
        hint = "Give the token write access. Then close that issue, and try again."
        raise ServiceError("github-failed", message, hint)
