"""Browser sessions, and the replies that are made through them."""

import re
from contextlib import chdir

import httpx

from decisis.engine import KnowledgeBase, private_api
from support import serving
from support.gate import hold, record, status


def sign_in(client, token):
    """Signs a client in, and returns the field that its forms must carry."""
    form = {"csrf": re.search(r'name="csrf" value="([^"]+)"', client.get("/sign-in").text)[1]}
    assert client.post("/sign-in", data=form | {"token": token}).status_code == 303
    return form


def test_sign_out_ends_a_session_on_every_replica(base):
    _, held, conflict = hold(base)
    token = base.create_token("ana", "reviewer")["token"]
    with serving() as one, serving() as other:
        form = sign_in(one, token)
        assert token not in one.cookies.values()
        other.cookies = dict(one.cookies)
        assert other.get("/v1/invariants").status_code == 200
        one.post("/sign-out", data=form)
        assert other.get("/v1/invariants").status_code == 401

        sent = other.post(f"/conflicts/{conflict}", data=form | {"action": "proceed"})
        assert sent.headers["location"].startswith(f"/sign-in?next=%2Fconflicts%2F{conflict}")
        assert "the form was not sent" in other.get(sent.headers["location"]).text
    assert status(base, held) == "proposed"


def test_a_session_expires_and_ends_with_its_token(base, clock, open_base):
    token = base.create_token("ana")["token"]

    def is_valid(secret, store=base):
        return private_api.credentials(store).of_session(secret) is not None

    first = private_api.begin_session(base, token)
    clock.advance(hours=11)
    second = private_api.begin_session(base, token)
    base.backup("backup.db")
    assert (is_valid(first), is_valid(second), is_valid(token)) == (True, True, False)
    assert private_api.credentials(base).of_token(first) is None
    assert not is_valid(second, open_base("backup.db"))
    clock.advance(hours=2)
    assert (is_valid(first), is_valid(second)) == (False, True)
    base.revoke_token("ana")
    assert not is_valid(second)
    assert private_api.begin_session(base, token) is None


def test_two_stores_on_one_host_keep_their_own_cookies(tmp_path, project):
    tokens = []
    for folder in (project, tmp_path):
        with KnowledgeBase(root=folder, db=folder / "own.db") as base:
            tokens.append(base.create_token("ana")["token"])
    with serving("--db", "own.db") as one, chdir(tmp_path), serving("--db", "own.db") as other:
        # As in a browser, one jar serves every port of a host.
        jar = httpx.Cookies().jar
        one.cookies = other.cookies = jar
        sign_in(one, tokens[0])
        other.post("/sign-out", data=sign_in(other, tokens[1]))
        assert one.get("/v1/invariants").status_code == 200


def test_a_reject_that_comes_after_another_reply_changes_nothing(base):
    for name in ("a", "b"):
        record(base, name, services=name)
    third = record(base, "Use MongoDB")
    conflict, _ = (each["conflict_id"] for each in third["conflicts"])
    with serving() as client:
        page = client.get(f"/conflicts/{conflict}").text
        form = {"csrf": re.search(r'name="csrf" value="([^"]+)"', page)[1], "note": "No."}
        base.reply(f"proceed {conflict}", "ana")
        late = client.post(f"/conflicts/{conflict}", data=form | {"action": "reject"})
    assert (late.status_code, "already resolved by ana" in late.text) == (409, True)
    assert status(base, third["id"]) == "proposed"
