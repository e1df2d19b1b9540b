import pytest

from support.github import REPOSITORY, TOKEN, GitHub
from support.stand_in import stand_in


@pytest.fixture(autouse=True)
def no_real_github(monkeypatch):
    """Whatever the user's environment holds, a test has a made-up token and no address."""
    for name in ("GH_HOST", "GH_REPO", "GITHUB_REPOSITORY", "GITHUB_TOKEN", "GITHUB_API_URL"):
        monkeypatch.delenv(name, raising=False)
    for name in ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GH_TOKEN", TOKEN)


@pytest.fixture
def github(monkeypatch, clock):
    service = GitHub()
    service.clock = clock
    with stand_in(service) as server:
        service.url, service.requests = server.url, server.requests
        monkeypatch.setenv("GITHUB_API_URL", server.url)
        monkeypatch.setenv("GH_REPO", REPOSITORY)
        yield service
