"""GitHub's REST API for one repository: authentication, paging and rate limits."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import httpx

from ..ontology.errors import InputError, ServiceError, quote
from .retry import retry_after, seconds_until

PUBLIC_API = "https://api.github.com"
_REPOSITORY = re.compile(r"[\w-][\w.-]*/(?!\.\.?$)[\w.-]+", re.A)
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_ATTEMPTS = 4
_MOST_REDIRECTS = 5
_LONGEST_WAIT = 300
_HINTS = {
    401: "Set GH_TOKEN to a valid token, or run `gh auth login`.",
    403: "Give the token read and write access to the repository's issues.",
    404: "Check the number, the repository, and that the token may see it.",
    410: "The issue was deleted, or the repository's issues are turned off.",
}


class GitHubError(ServiceError):
    status: int | None = None


def api_address(given: str | None = None) -> httpx.URL:
    """Returns the API's address, from the argument, else GITHUB_API_URL, else GH_HOST."""
    host = os.environ.get("GH_HOST", "github.com")
    hosted = f"https://api.{host}" if _is_github_cloud(host) else f"https://{host}/api/v3"
    text = given or os.environ.get("GITHUB_API_URL") or hosted
    try:
        url = httpx.URL(text.rstrip("/"))
        if url.host and (url.scheme == "https" or (url.scheme == "http" and url.host in _LOOPBACK)):
            return url
    except httpx.InvalidURL:
        pass
    message = "GitHub's API address must be an https URL, since the token is sent there."
    raise InputError("bad-value", message, f"Give one such as {PUBLIC_API}.")


def site_of(api: httpx.URL) -> str:
    return api.host.removeprefix("api.") if _is_github_cloud(api.host) else api.host


def find_token(api: httpx.URL) -> str:
    names = ["GH_TOKEN", "GITHUB_TOKEN"]
    if not _is_github_cloud(api.host):
        names = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", *names]
    token = next(filter(None, map(os.environ.get, names)), "")
    if not token:
        try:
            command = ["gh", "auth", "token", "--hostname", site_of(api)]
            token = subprocess.check_output(command, stderr=subprocess.DEVNULL, timeout=30).decode()
        except (OSError, subprocess.SubprocessError):
            token = ""
    if not re.fullmatch(r"[!-~]+", token.strip()):
        raise InputError("no-token", "No usable GitHub token was found.", _HINTS[401])
    return token.strip()


class GitHub:
    """A client for one repository. A path is relative to it, unless it starts with `/`."""

    def __init__(
        self,
        api: httpx.URL,
        repository: str,
        token: str,
        sleep: Callable[[float], None] = time.sleep,
        write_gap: float | None = None,
    ) -> None:
        if not _REPOSITORY.fullmatch(repository):
            message = f"{quote(repository)} is no repository."
            raise InputError("bad-value", message, "Write it as OWNER/NAME.")
        self.repository = repository
        self._api = api
        self._token = token
        self._sleep = sleep
        # GitHub asks for a second between writes. A server of one's own sets its own limits.
        self._write_gap = float(_is_github_cloud(api.host)) if write_gap is None else write_gap
        self._next_write = 0.0
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"}
        self._client = httpx.Client(
            headers=headers | {"User-Agent": "decisis"},
            timeout=30,
            trust_env=api.host not in _LOOPBACK,
        )

    def close(self) -> None:
        self._client.close()

    def get(self, path: str) -> dict[str, Any]:
        return self._json(self._request("GET", self._url(path)), dict)

    def each(self, path: str, **query: str) -> Iterator[dict[str, Any]]:
        """The items of every page."""
        url = self._url(path).copy_merge_params({**query, "per_page": 100})
        seen = set()
        while url not in seen:
            seen.add(url)
            response = self._request("GET", url)
            yield from self._json(response, list)
            if "next" not in response.links:
                return
            url = self._followed(response, response.links["next"]["url"])
        raise self._failure("sent pages that go in a circle")

    def send(self, method: str, path: str, **body: Any) -> dict[str, Any]:
        if (pause := self._next_write - time.monotonic()) > 0:
            self._sleep(pause)
        response = self._request(method, self._url(path), body)
        self._next_write = time.monotonic() + self._write_gap
        return self._json(response, dict) if response.content else {}

    def _url(self, path: str) -> httpx.URL:
        path = path if path.startswith("/") else f"/repos/{self.repository}/{path}"
        return httpx.URL(f"{self._api}{path}")

    def _request(self, method: str, url: httpx.URL, body: Any = None) -> httpx.Response:
        """Sends a request. Only rate limits are retried: another failure may follow a write."""
        attempt = 0
        while True:
            response = self._redirected(method, url, body)
            if response.is_success:
                return response
            wait = _rate_limit_wait(response, attempt)
            attempt += 1
            if wait is None:
                said = quote(response.text.replace(self._token, "..."))
                what = f"answered {response.status_code} to {method} {url.path}: {said}"
                raise self._failure(what, response.status_code)
            if wait > _LONGEST_WAIT or attempt == _ATTEMPTS:
                hint = f"Try again in {wait:.0f} seconds."
                raise GitHubError("rate-limited", "GitHub's rate limit is reached.", hint)
            self._sleep(wait)

    def _redirected(self, method: str, url: httpx.URL, body: Any) -> httpx.Response:
        """Repeats a request wherever it is sent. httpx would turn a redirected write into a GET."""
        for _ in range(_MOST_REDIRECTS + 1):
            try:
                response = self._client.request(method, url, json=body)
            except httpx.HTTPError as error:
                raise self._failure(f"could not be reached ({type(error).__name__})") from None
            if not response.has_redirect_location or response.status_code == 303:
                return response
            url = self._followed(response, response.headers["location"])
        raise self._failure("sent redirects that go in a circle")

    def _followed(self, response: httpx.Response, target: str) -> httpx.URL:
        """An address that an answer names. The token goes to no other server."""
        with suppress(httpx.InvalidURL):
            url = response.url.join(target)
            if (url.scheme, url.netloc) == (self._api.scheme, self._api.netloc):
                return url
        raise self._failure("named an address on another host, which is not followed")

    def _json(self, response: httpx.Response, shape: type) -> Any:
        try:
            if isinstance(value := response.json(), shape):
                return value
        except ValueError:
            pass
        raise self._failure(f"gave an answer to {response.url.path} that is not its API's")

    def _failure(self, what: str, status: int | None = None) -> GitHubError:
        hint = _HINTS.get(status or 0, "Check the API address and the network, and try again.")
        error = GitHubError("github-failed", f"GitHub {what}.", hint)
        error.status = status
        return error


def _is_github_cloud(host: str) -> bool:
    return host in ("github.com", "api.github.com") or host.endswith(".ghe.com")


def _rate_limit_wait(response: httpx.Response, attempt: int) -> float | None:
    """The seconds to wait if this is a rate limit."""
    if response.status_code not in (403, 429):
        return None
    headers = response.headers
    if (after := retry_after(headers)) is not None:
        return after
    reset = headers.get("x-ratelimit-reset", "")
    is_spent = headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal()
    if is_spent and (wait := seconds_until(int(reset), headers)) is not None:
        return wait + 1
    is_limit = response.status_code == 429 or "rate limit" in response.text.lower()
    return 60 * 2**attempt if is_limit else None
