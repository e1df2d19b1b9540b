"""What is particular to PostgreSQL: addresses, secrets, schemas and lost connections."""

import shutil
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, closing
from hashlib import sha256
from pathlib import Path

import pytest

from decisis.engine import InputError, StoreError
from decisis.engine.store.postgres import database as transactions
from support import git, ids, installed, names, record, rule, serving, write
from support.postgres import PASSWORD, Line
from support.stores import location, sql

pytestmark = pytest.mark.only_on("postgresql")
ONE = {"decisions": [rule("a")]}


@pytest.fixture
def new_database(postgres, request):
    def create(options=""):
        name = f"db_{sha256(request.node.name.encode()).hexdigest()[:8]}"
        postgres.sql(f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        return name

    return create


class TestWhereItLives:
    def test_beside_other_peoples_tables(self, postgres, new_database, open_base):
        name = new_database()
        postgres.sql("CREATE TABLE event (theirs text); INSERT INTO event VALUES ('kept')", name)
        base = open_base(postgres.url(name))
        assert not base.exists()
        assert base.add(ONE)["tx"] == 1
        assert postgres.sql("SELECT n FROM decisis.tx", name) == [(1,)]
        for public in ("schema=public", "options=-csearch_path%3Dpublic"):
            with pytest.raises(StoreError, match="not a decisis store") as error:
                open_base(f"{postgres.url(name)}?{public}").add(ONE)
            assert "?schema=" in error.value.hint
        assert postgres.sql("SELECT * FROM event", name) == [("kept",)]
        assert list(Path().iterdir()) == []

    def test_a_role_needs_only_its_schema(self, postgres, open_base):
        postgres.sql("CREATE ROLE humble LOGIN PASSWORD 'p@ss/word'")
        base = open_base(postgres.url(user="humble", password="p%40ss%2Fword") + "?schema=given")
        with pytest.raises(StoreError, match="permission denied") as error:
            base.add(ONE)
        assert "CREATE SCHEMA given" in error.value.hint
        postgres.sql("CREATE SCHEMA given AUTHORIZATION humble")
        assert base.add(ONE)["tx"] == 1

    def test_a_role_may_be_let_only_read(self, base, postgres, open_base):
        base.add(ONE)
        schema = location().partition("=")[2]
        postgres.sql(f"""CREATE ROLE looker LOGIN PASSWORD '{PASSWORD}';
            GRANT USAGE ON SCHEMA {schema} TO looker;
            GRANT SELECT ON ALL TABLES IN SCHEMA {schema} TO looker""")
        looker = open_base(location().replace("owner", "looker"))
        assert looker.verify()["ok"] and looker.backup("b.db")["transactions"] == 1
        with pytest.raises(StoreError, match="permission denied"):
            looker.activate("a")

    def test_a_narrow_encoding_is_refused(self, postgres, new_database, open_base):
        with pytest.raises(StoreError, match="LATIN1, not in UTF8"):
            open_base(postgres.url(new_database("ENCODING LATIN1"))).add(ONE)

    def test_the_databases_own_settings_change_no_answer(self, postgres, new_database, open_base):
        if int(postgres.sql("SHOW server_version_num")[0][0]) < 150_000:
            pytest.skip("a database with an ICU locale needs PostgreSQL 15")
        name = new_database("LOCALE_PROVIDER icu ICU_LOCALE 'en-u-ka-shifted'")
        postgres.sql(f"ALTER DATABASE {name} SET default_transaction_isolation = serializable")
        long = "".join(sha256(bytes([n])).hexdigest() for n in range(90))
        aspects = ["ab/c", "a-b/c", "a/b", "a.b/c", "a/b-c", "a/é", "a/注文"]
        document = {"decisions": [rule(f"d{n}", aspects=[a]) for n, a in enumerate(aspects)]}
        document["decisions"].append(rule("long", governs=[long]))
        found = []
        for base in (open_base(postgres.url(name)), open_base("file.db")):
            base.add(document)
            found.append(
                [
                    names(base.by_aspect("a/*")),
                    base.query("decisions | count by aspects"),
                    names(base.query("decisions where governs = $g", {"g": long})),
                    base.verify()["ok"],
                ]
            )
        assert found[0] == found[1] and found[0][2:] == [["long"], True]

    def test_a_name_with_nul_in_it_is_simply_unknown(self, base):
        base.add(ONE)
        with pytest.raises(InputError):
            base.show("a\0")

    def test_a_store_that_is_replaced_while_open_is_not_used(self, base, open_base, postgres):
        base.add(ONE)
        base.show("a")
        postgres.sql(f"DROP SCHEMA {location().partition('=')[2]} CASCADE")
        open_base().add(ONE)
        for attempt in (lambda: base.show("a"), lambda: base.tag("a", "x/y")):
            with pytest.raises(StoreError, match="replaced"):
                attempt()

    def test_many_threads_share_a_few_connections(self, open_base, postgres):
        base = open_base(f"{location()}&application_name=crowd")
        base.add(ONE)
        with ThreadPoolExecutor(40) as threads:
            list(
                threads.map(
                    lambda n: base.show("a") if n % 8 else base.tag("a", f"x/n{n}"), range(120)
                )
            )
        ((held,),) = postgres.sql(
            "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'crowd'"
        )
        assert 1 <= held <= 17  # sixteen readers and a writer


class TestCheckouts:
    def checkout(self, folder, repository):
        write(f"{folder}/docs/adr/0001-{repository}.md", record(repository))
        git("init", folder)
        git("remote", "add", "origin", f"../origins/{repository}.git", cwd=folder)
        return chdir(folder)

    def test_every_clone_is_the_same_project(self, cli):
        with self.checkout("laptop/work", "pay"):
            assert cli("import", "docs/adr", "--json").json["added"] == 1
        with self.checkout("runner/build", "pay"):
            assert cli("import", "docs/adr", "--json").json["tx"] is None

    def test_another_repository_never_replaces_the_first_ones_records(self, cli, base):
        with self.checkout("laptop/pay", "pay"):
            cli("import", "docs/adr")
        shutil.move("laptop", "elsewhere")
        with self.checkout("runner/ship", "ship"):
            assert "Check pay out beside" in cli("import", "docs/adr").err
            shutil.move("../../elsewhere/pay", "../pay")
            assert cli("import", "docs/adr", "--json").json["added"] == 1
        assert names(base.query("decisions")) == ["0001-pay", "0001-ship"]


class TestPasswords:
    @pytest.mark.parametrize(
        ("address", "told"),
        [
            ("postgresql://owner:{pw}@{at}/postgres?schema=none", "There is no store at"),
            ("postgres://owner@{at}/postgres?password={pw}&schema=none", "There is no store at"),
            ("postgresql://owner:{pw}x@{at}/postgres", "password authentication failed"),
            ("postgresql://owner@{at}/postgres?password=x@{pw}", "password authentication failed"),
            ("postgresql://owner:{pw}@{at}/absent", "createdb"),
            ("postgresql://owner:x@{pw}@{at}/postgres", "cannot be read"),
            ("postgresql://owner:x/{pw}@{at}/postgres", "cannot be read"),
            ("postgresql://owner:{pw}%zz@{at}/postgres", "cannot be read"),
            ("postgresql://owner:{pw}", "cannot be read"),
            ("postgresql://{at}?password=x@{pw}", "authentication failed"),
            ("postgresql://owner@{at}/postgres?password=x&{pw}", "cannot be read"),
            ("postgresql://owner:{pw}@{at}/postgres?schema=a;b", "no usable schema"),
            ("postgresql+psycopg://owner:{pw}@{at}/postgres", "postgresql://USER@HOST"),
            ("postgresql:/owner:{pw}@{at}/postgres", "is no URL"),
            ("dbname=postgres password={pw}", "is no URL"),
        ],
    )
    def test_no_error_holds_one(self, postgres, open_base, address, told):
        url = address.format(pw=PASSWORD, at=f"127.0.0.1:{postgres.port}")
        with pytest.raises(StoreError) as caught:
            open_base(url).query("decisions")
        printed = "".join(traceback.format_exception(caught.value)) + str(caught.value.to_json())
        assert told in printed and PASSWORD not in printed

    def test_no_output_holds_one_wherever_the_url_is_typed(self, base, cli, postgres):
        base.add(ONE)
        url, option = location(), f"postgresql://127.0.0.1:{postgres.port}/x?password={PASSWORD}"
        lines = [("verify",), ("backup", "b.db"), ("copy", "b.db", postgres.new_store())]
        for misplaced in (url, option):
            lines += [(misplaced,), ("verify", misplaced), ("import", misplaced)]
            lines += [("backup", misplaced), ("query", "decisions", "--from", misplaced)]
        for line in lines:
            ran = cli(*line)
            assert ran.out + ran.err and PASSWORD not in ran.out + ran.err, line
        assert PASSWORD not in repr(vars(base._context.source.database))
        assert PASSWORD.encode() not in Path("b.db").read_bytes()


def test_without_the_extra_a_file_works_and_a_url_says_what_to_install():
    script = "import sys; sys.modules['psycopg'] = None; from decisis.api.cli import main; main()"

    def run(*arguments):
        command = [sys.executable, "-c", script, "token", "create", "ops", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    assert run("--db", "file.db").returncode == 0
    assert "error[missing-extra]" in (said := run().stderr) and "[postgres]" in said


class TestLostConnections:
    @pytest.fixture
    def line(self, postgres):
        with closing(Line(postgres)) as line:
            yield line

    @pytest.fixture
    def remote(self, line, open_base):
        base = open_base(line.to(location()))
        base.add(ONE)
        return base

    @pytest.mark.parametrize("moment", [b"COPY fact", b"COMMIT\0"])
    def test_a_write_that_did_not_arrive_is_known_not_to_have(self, remote, line, moment):
        line.cut_at = moment
        with pytest.raises(StoreError, match="lost its connection") as error:
            remote.tag("a", "x/y")
        assert "Nothing was written" in error.value.hint
        assert remote.tag("a", "x/z")["tx"] == 2
        assert ids(remote.by_aspect("x/y")) == []

    @pytest.mark.parametrize("crashes", [False, True])
    def test_a_commit_whose_answer_is_lost_is_acknowledged_once(
        self, remote, line, postgres, crashes
    ):
        line.cut_at, line.delivers = b"COMMIT\0", True
        if crashes:
            line.after_cut = lambda: (postgres.stop(), postgres.start())
        assert remote.tag("a", "x/y")["tx"] == 2
        assert line.cut_at is None and sql("SELECT n FROM tx ORDER BY n") == [(1,), (2,)]

    def test_a_commit_that_cannot_be_traced_is_said_to_be_in_doubt(self, remote, line, monkeypatch):
        monkeypatch.setattr(transactions, "_DOUBT_SECONDS", 0)
        line.cut_at, line.delivers, line.after_cut = b"COMMIT\0", True, line.close
        with pytest.raises(StoreError) as error:
            remote.tag("a", "x/y")
        assert (error.value.code, "history" in error.value.hint) == ("write-in-doubt", True)

    def test_old_receipts_are_swept_away(self, base):
        base.add(ONE)
        sql("UPDATE memo SET key = '1500000000 old' WHERE topic = 'receipt'")
        base.activate("a")
        assert sql("SELECT key > '1600000000' FROM memo WHERE topic = 'receipt'") == [(True,)]

    def test_a_restart_gives_a_clear_error_and_then_heals(self, base, postgres):
        base.add(ONE)
        with serving() as client:
            assert client.get("/v1/entities/a").status_code == 200
            with postgres.stopped():
                refused, ran = client.post("/v1/activate/a"), installed("tag", "a", "x/y")
            assert (refused.status_code, refused.json()["code"]) == (503, "store-unavailable")
            assert ran.code == 2 and "Check that the server is running" in ran.err
            # This one never saw the server down, and still holds a dead connection.
            assert base.tag("a", "x/z")["tx"] == 2
            assert names(client.get("/v1/by-aspect?aspect=x/z").json()) == ["a"]
        assert PASSWORD not in refused.text + ran.err + "".join(client.log)
        assert base.verify()["ok"]
