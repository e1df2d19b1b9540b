from pathlib import Path

import pytest

from decisis.engine import InputError, KnowledgeBase
from support import ids, write

REGISTRY = r"""
(ns shop.decisions (:require [atlas.registry :as registry]))

(def ^:private brackets [\( \" \; #"[(\"]" #(inc %) ##Inf @state `(a ~b ~@c) #?(:clj 1/2) ::here])

(registry/register!
 :decision.shop/in-stock :atlas/decision
 #{:domain/shop :decision/routing :status/active}  ; a comment with a (
 {:decision/question    "Is it \"in stock\"?\n\u00e9\ud83d\ude42"
  :decision/inputs      [:stock/missing, :basket/item]
  :decision/outcomes    #{:outcome/sell :outcome/wait}
  :decision/logic-style :predicate
  :decision/logic-body  {:key :missing :op :equals :value nil}
  :decision/mandated-by #{:authority.shop/promise}
  :decision/mitigates   #{:risk.shop/oversold #_:risk.shop/discarded}
  :decision/realized-by #{:fn.shop/count}})

(defn init! []
  (register! :authority.shop/promise :atlas/decision-authority #{:status/revoked}
    #:authority{:kind :policy :statement "Sell what is there." :revocation-reason "Gone."})
  (register! :risk.shop/oversold #{:atlas/risk-failure-mode :domain/shop} {:risk/odds [0.5 2N]})
  (register! :fn.shop/count :atlas/execution-function #{} {:atlas/impl (spit "ran" "x")}))

(comment (register! :decision.shop/draft :atlas/decision #{} {}))
#_(register! :decision.shop/discarded :atlas/decision #{} {})
'(register! :decision.shop/quoted :atlas/decision #{} {})
(defn register-all [id type aspects] (register! id type aspects {}))
"""


def read(text, name="registry.cljc"):
    return KnowledgeBase.from_files(write(name, text))


def decision(properties):
    return f"(register! :decision.t/a :atlas/decision #{{}}\n {{{properties}}})"


def test_registrations_are_read_and_the_code_around_them_is_not_run():
    base = read(REGISTRY)
    shown = base.show("in-stock")
    assert (
        shown.pop("logic").items()
        >= {"style": "predicate", "key": "missing", "value": None}.items()
    )
    assert shown == {
        "id": "decision.shop/in-stock",
        "type": "decision",
        "in_force": True,
        "form": "rule",
        "status": "active",
        "question": 'Is it "in stock"?\né🙂',
        "inputs": ["stock/missing", "basket/item"],
        "outcomes": ["outcome/sell", "outcome/wait"],
        "domain": "shop",
        "aspects": ["domain/shop", "decision/routing"],
        "mandated_by": ["authority.shop/promise"],
        "mitigates": ["risk.shop/oversold"],
        "realized_by": ["fn.shop/count"],
        "origin": {"path": "registry.cljc", "line": 5},
    }
    assert ids(base.query("decisions")) == ["decision.shop/in-stock"]
    assert base.show("promise").items() >= {"kind": "policy", "revocation_reason": "Gone."}.items()
    assert base.show("oversold")["extra"] == {"risk/odds": [0.5, 2]}
    assert base.show("count")["kind"] == "execution-function"
    assert base.show("count")["extra"] == {"atlas/impl": '(spit "ran" "x")'}
    assert not Path("ran").exists()


def test_a_repository_is_searched_for_registries_and_findings_have_their_line(base):
    write("src/shop/decisions.clj", REGISTRY)
    base.import_files(".")
    (finding,) = [f for f in base.check()["findings"] if f["severity"] == "error"]
    assert finding["origin"] == {"path": "src/shop/decisions.clj", "line": 13}
    assert base.import_files(".")["changed"] == 0


@pytest.mark.parametrize(
    ("outcomes", "branches", "unordered"),
    [("#{:o/a :o/b}", "", True), ("[:o/a :o/b]", "", None), ("#{:o/a :o/b}", ":then :o/b :else :o/a", None)],
)  # fmt: skip
def test_a_set_of_outcomes_gives_a_predicate_no_order(outcomes, branches, unordered):
    logic = f":decision/logic-style :predicate :decision/logic-body {{:key :k :op :equals :value 1 {branches}}}"
    base = read(decision(f":decision/inputs [:i/k] :decision/outcomes {outcomes} {logic}"))
    assert (base.show("decision.t/a")["logic"].get("then", "") is None) == bool(unordered)


@pytest.mark.parametrize("body", ['"shop.rules/pick"', "'shop.rules/pick", "shop.rules/pick"])
def test_code_is_named_by_a_string_or_a_symbol(body):
    base = read(decision(f":decision/logic-style :code :decision/logic-body {body}"))
    assert base.show("a")["logic"] == {"style": "code", "function": "shop.rules/pick"}


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        (decision(':decision/question (str "a" "b")'), 2, "runs none"),
        (decision(':decision/question #=(slurp "file")'), 2, "runs none"),
        (decision(":decision/outcomes shared-outcomes"), 2, "found 'shared-outcomes'"),
        (decision(":decision/logic-style :llm :decision/logic-body prompt"), 2, "found 'prompt'"),
        (decision(":decision/outcomse #{:o/a}"), 2, "Did you mean outcomes"),
        (decision(":decision/outcomes #{:yes :no}"), 2, "not a keyword"),
        (decision(":decision/question"), 2, "no value"),
        (decision(':decision/question "a"\n:decision/question "b"'), 3, "duplicate key"),
        (decision(':decision/question "a\n\\d"'), 3, "unknown escape"),
        (decision(':decision/question "a'), 2, "string is never closed"),
        (decision(":decision/inputs [:a/b"), 2, "does not close"),
        (decision("")[:-1], 1, "never closed"),
        (decision("") + ")", 2, "closes nothing"),
        (decision("").replace("atlas/decision", "atlas/decison"), 1, "Did you mean :atlas/decision?"),
        ("(register! :decision.t/a :atlas/decision)", 1, "takes an id"),
        ("\n" + "[" * 65, 2, "limit of 64 levels"),
        ("'" * 5_000, 1, "limit of 64 levels"),
    ],
    ids=range(17),
)  # fmt: skip
def test_bad_input_is_refused_with_its_line(text, line, says):
    Path("bad.edn").write_text(text)
    with pytest.raises(InputError) as caught:
        KnowledgeBase.from_files("bad.edn")
    assert caught.value.message.startswith(f"bad.edn:{line}: ")
    assert says in f"{caught.value.message} {caught.value.hint}"


def test_an_export_reads_back_the_same(example):
    def entities(base):
        query = "entities where type in [decision, authority, risk, realization] | sort id"
        found = base.query(query, limit=None)["items"]
        return [
            {k: sorted(v) if k == "aspects" else v for k, v in e.items() if k != "origin"}
            for e in found
        ]

    text = example.export("edn")
    assert "\n :decision.payments/refund-route :atlas/decision\n #{" in text
    assert entities(KnowledgeBase.from_files(write("../out/all.edn", text))) == entities(
        KnowledgeBase.from_files(write("../out/all.yaml", example.export()))
    )


@pytest.mark.only_on("sqlite", "postgresql")
def test_an_atlas_type_finds_its_realizations(base):
    forms = "(register! :fn.t/a :atlas/execution-function #{} {}) (register! :fn.t/b :atlas/endpoint #{} {})"
    base.import_files(write("a.edn", forms))
    base.add({"realizations": [{"id": "fn.t/c", "kind": "computation"}]})
    assert ids(base.by_aspect("atlas/execution-function")) == ["fn.t/a", "fn.t/c"]
    assert ids(base.query("entities where atlas/endpoint")) == ["fn.t/b"]
