import csv
import io
import shlex
from pathlib import Path

import jsonschema
import pytest

from decisis.engine import KnowledgeBase
from support import installed, rule, serving, write
from support.logic import failure, table


@pytest.mark.parametrize(
    "data",
    [
        b"amount,tier\n120.5,gold\n120.5,standard\n",
        b"\xef\xbb\xbfRefunds in May\r\n\r\nTier;Amount;\r\ngold;120,5;\r\n;;\r\n standard ;120,50;\r\n",
        "refund/amount\ttier\n120.5\tgold\n1.205e2\tstandard".encode("utf-16"),
        b'{"amount": 120.5, "tier": "gold"}\n\n{"amount": 120.5, "tier": "standard"}\n',
        b'[{"amount": 120.5, "tier": "gold"},\n {"amount": 120.5, "tier": "standard"}]',
    ],
)
def test_a_batch_as_people_save_it(example, data):
    result = example.evaluate_batch("goodwill-refund", io.BytesIO(data))
    assert [item["outcome"] for item in result["items"]] == ["outcome/approve", "outcome/refer"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("total\n5\n", "b:1: no column"),
        ("amount\n", "holds no inputs"),
        ("amount,amount\n1,2\n", "twice"),
        ("id,amount\na,1\nb,1,200\n", "b:3: has 3 cells"),
        ('id,amount\n"a,1\n', "b:2: broken CSV"),
        ('{"amount": 1}\n{"amount": }\n', "b:2: broken JSON"),
    ],
)
def test_a_malformed_batch_names_its_line(example, text, said):
    assert said in failure(example.evaluate_batch, "refund-route", write("b", text)).message


def test_a_batch_goes_on_past_a_bad_input_and_its_csv_holds_no_formula(example, cli):
    write("b.csv", '=id;amount\n"=1+1";-5\n@a;1.200\n\x1b[31m;\n')
    ran = cli("eval", "refund-route", "--batch", "b.csv", "--csv")
    header, first, *failed = csv.reader(io.StringIO(ran.out))
    assert (ran.code, header) == (2, ["line", "'=id", "amount", "outcome", "rows", "error"])
    assert first == ["2", "'=1+1", "-5", "outcome/approve", "1", ""]
    assert "thousands" in failed[0][-1] and "empty" in failed[1][-1]
    assert "\x1b" not in ran.out + cli("eval", "refund-route", "--batch", "b.csv").out
    assert (
        installed("eval", "refund-route", "--batch", "-", "--json", input="amount\n1\n").json[
            "failed"
        ]
        == 0
    )


def test_the_witness_is_printed_ready_for_the_shell(load, cli):
    load(table(('not("it\'s \\u001b")', "yes"), ("b", "no"), hit="first"))
    out = cli("prove", "r", "--from", "rules.json").out
    words = shlex.split(next(line for line in out.splitlines() if "--inputs" in line))[1:]
    assert "\x1b" not in out
    assert (
        cli("eval", "r", "--from", "rules.json", *words, "--json").json["error"]["code"]
        == "no-match"
    )


def test_http_gives_the_commands_json_and_only_the_server_allows_code(example, cli, project):
    write("shop_code.py", "def always(inputs): return 'outcome/yes'")
    functions = {"ours": "shop_code:always", "theirs": "json:dumps"}
    example.add(
        {
            "decisions": [
                rule(n, logic={"style": "code", "function": f}) for n, f in functions.items()
            ]
        }
    )
    with serving("--allow-code", "shop_code", env={"PYTHONPATH": str(project)}) as client:
        openapi = client.get("/openapi.json").json()
        answered = client.post(
            "/v1/eval/decision.payments/refund-route", json={"inputs": {"amount": 5}}
        ).json()
        assert answered == cli("eval", "refund-route", "--input", "amount=5", "--json").json
        proof = client.get("/v1/prove/refund-route?other=goodwill-refund").json()
        assert proof == cli("prove", "refund-route", "goodwill-refund", "--json").json
        for name, value in (("Evaluation", answered), ("Proof", proof)):
            jsonschema.validate(value, {"$ref": f"#/components/schemas/{name}", **openapi})
        close = client.post(
            "/v1/eval/refund-route", content='{"batch": [{"amount": 100.00000000000000000001}, {}]}'
        ).json()
        assert (close["items"][0]["outcome"], close["failed"]) == ("outcome/refer", 1)
        assert client.get("/v1/prove/refund-route?against=1").json()["verdict"] == "proved"
        assert client.get("/v1/prove/refund-route?against=knowledge").status_code == 400
        assert client.post("/v1/eval/ours", json={}).json()["outcome"] == "outcome/yes"
        assert client.post("/v1/eval/theirs", json={}).json()["code"] == "code-not-allowed"
        assert client.post("/v1/eval/theirs?allow_code=json", json={}).json()["code"] == "usage"
        assert (
            client.post("/v1/eval/theirs", json={"allow_code": ["json"]}).json()["code"] == "usage"
        )


def author(*phases, options=()):
    return installed("author", *options, input="".join(f"{a}\n" for phase in phases for a in phase))


def test_author_reuses_warns_registers_and_writes_one_transaction(example):
    ran = author(
        ["Is this voucher paid out?", "payments", "refund-route", "voucher", "routing"],
        ["approved, refer"],
        ["voucher/value"],
        ["", "y"],
        ["voucher-policy, gdpr", "y", "policy", "Large vouchers are checked.", "", "refund-fraud"],
        [
            "table",
            "<< 5",
            "< 50",
            "maybe",
            "approved",
            "y",
            "> 50",
            "refer",
            "n",
            "unique",
            "n",
            "",
        ],
        ["predicate", "", "<", "50", "", ""],
        ["store"],
    )
    assert ran.code == 0, ran.err
    said = ["exists already", "close to outcome/approve", "refund-route overlaps by 100%", "is no test", "Its outcomes are", "would be refused", "7/7"]  # fmt: skip
    assert [text for text in said if text not in ran.err] == []
    assert {change["id"] for change in example.diff(1, 2)["items"]} == {"decision.payments/voucher", "authority.payments/voucher-policy"}  # fmt: skip
    assert example.evaluate("voucher", {"value": 50})["outcome"] == "outcome/refer"


def test_author_makes_a_computation_of_one_answer_and_prints_only_yaml():
    phases = (
        ["What is the fee?", "orders", "fee", ""],
        ["a fee"],
        ["total"],
        ["fee"],
        ["table", "-", "2.50", "n", ""],
    )
    ran = author(*phases, options=["--yaml"])
    assert list(Path().iterdir()) == []
    base = KnowledgeBase.from_files(write("fee.yaml", ran.out))
    assert (base.show("fee")["kind"], base.evaluate("fee", {"total": 1})["value"]) == (
        "computation",
        2.5,
    )


def test_author_writes_nothing_when_it_is_broken_off(base):
    short = author(["Is it?", "orders"], options=["--json"])
    assert (short.code, short.json["error"]["code"]) == (2, "input-ended")
    assert "'Short name'" in short.json["error"]["message"]
    assert not base.exists()
