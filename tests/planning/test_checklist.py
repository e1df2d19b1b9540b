"""Each mechanical item of the checklist has a file that breaks it, and nothing else."""

from pathlib import Path

import pytest

from support import write

SOUND = """\
---
skill: DECISION.md
date: 2026-02-01
status: accepted
id: D-002
kind: resolution
title: token-format
question_origin: INTERFACES§5.2  # one
sources_used: [web, codebase, runtime, prior-decisions]
awaiting_user: false
user_question: null
user_response: null
resolved_date: 2026-02-01
implications: [INTERFACES]
reversal_cost: medium
open_questions: 1
---

# DECISION D-002: Token format

## § 1. Question

- **From `INTERFACES§5.2`:** "Which of the various formats should tokens use?"

## § 2. Context

U-03 waits for it. One vendor calls it "best practice", and `some_flag` asks how many there are.

## § 3. Options Considered

### Option A: JWT

- **Description:** Signed JSON at /tokens/{id}.
- **Pros:** The gateway reads it.
- **Cons:** 300 bytes.
- **Trade-off summary:** Size against reach.

### Option B: PASETO

- **Description:** Version 4 tokens.
- **Pros:** One algorithm.
- **Cons:** A new library.
- **Trade-off summary:** Safety against reach.

## § 4. Evidence Gathered

### Web

- **Query:** `gateway token formats`
- **Result summary:** Only JWT is listed.
- **Source URL:** `https://gateway.example/formats`

### Codebase

- **Search:** `rg jwt`
- **Finding location:** `src/auth.py:10-14`
- **Excerpt:**

  ```
  ---
  key: some TODO
  ---
  ```

- **Implication:** It is in use.

### Runtime

- **Scratch dir:** `scratch/`
- **Toolchain:** `Python 3.11`
- **What was run:**

  ```bash
  python size.py
  ```

- **Output (verbatim):**

  ```
  300
  ```

- **Implication:** It fits.

### Prior Decisions

- **`D-001` — Gateway:** It fixes the gateway.
- **Quote:** "Decision: Option A"

## § 5. Decision

**Decision: Option A — JWT**

## § 6. Rationale

The gateway reads only JWT (§ 4 Web).

## § 7. Implications

- **`INTERFACES` § 5.2:** Add the field token with payload {sub: string}.

## § 8. Reversal Cost

- **Cost:** medium
- **Reasoning:** Both clients would change.

## § 9. Open Questions

- [ ] Do we need refresh tokens?
- [x] Is the key rotated?
"""
BRIEF = "|\n  Question: Which?\n  Context: U-03 waits.\n  Options:\n  1. JWT\n     Pros: Known.\n     Cons: Large.\n  2. PASETO\n     Pros: Safe.\n     Cons: New.\n  Recommendation (advisory only): no lean\n  How to respond: edit this file."
WAITING = {
    "status: accepted": "status: awaiting-user",
    "awaiting_user: false": "awaiting_user: true",
    "user_question: null": f"user_question: {BRIEF}",
    "resolved_date: 2026-02-01": "resolved_date: null",
    "Option A — JWT**": "Awaiting user input.** Multiple valid options; choice depends on product direction.",
}
PLACE = "D-002-token-format/DECISION.md"
CASES = [
    ("front-matter", {"title: token-format\n": ""}),
    ("front-matter", {"open_questions: 1": "open_questions: one"}),
    ("single-front-matter", {"---\n\n# DECISION": "---\n---\nowner: me\n---\n\n# DECISION"}),
    ("no-placeholders", {"300 bytes.": "TODO"}),
    ("no-placeholders", {"300 bytes.": "{specific disadvantages}"}),
    ("precise-language", {"300 bytes.": "Large, slow, etc."}),
    ("precise-language", WAITING | {"Context: U-03 waits": "Context: Many units wait"}),
    ("sections-present", {"## § 9. Open Questions": "## Later"}),
    ("sections-present", {"- [ ] Do we need refresh tokens?\n- [x] Is the key rotated?": "", "open_questions: 1": "open_questions: 0"}),
    ("path", {PLACE: "D-002-Token_Format/DECISION.md"}),
    ("path", {PLACE: "D-2-token-format/DECISION.md"}),
    ("path", {PLACE: "D-002-a-b-c-d-e-f/DECISION.md"}),
    ("number-sequential", {"D-002": "D-004"}),
    ("id-matches", {"id: D-002": "id: D-003"}),
    ("status-valid", {"status: accepted": "status: complete"}),
    ("awaiting-matches", {"awaiting_user: false": "awaiting_user: true"}),
    ("kind-valid", {"kind: resolution": "kind: memo"}),
    ("question-quoted", {'"Which of the various formats should tokens use?"': "Which of the various formats should tokens use?"}),
    ("question-quoted", {"origin: INTERFACES§5.2": "origin: [INTERFACES§5.2, INTERFACES§5.3]"}),
    ("question-verbatim", {"Which of the various formats": "What format"}),
    ("batch-listed", {'use?"\n': 'use?"\n- **From `DOMAIN§1`:** "And when?"\n'}),
    ("context-specific", {'U-03 waits for it. One vendor calls it "best practice", and `some_flag` asks how many there are.': "Others wait."}),
    ("options-complete", {"### Option B: PASETO": "### Notes"}),
    ("options-complete", {"- **Cons:** A new library.\n": ""}),
    ("evidence-concrete", {"https://gateway.example/formats": "their site"}),
    ("evidence-concrete", {"src/auth.py:10-14": "src/auth.py"}),
    ("evidence-concrete", {"  ```\n  300\n  ```\n": ""}),
    ("evidence-concrete", {'- **Quote:** "Decision: Option A"\n': ""}),
    ("evidence-concrete", {"- **Query:** `gateway token formats`\n": ""}),
    ("evidence-concrete", {"- **Result summary:** Only JWT is listed.\n": ""}),
    ("evidence-concrete", {"- **Implication:** It is in use.\n": ""}),
    ("evidence-concrete", {"- **Toolchain:** `Python 3.11`\n": ""}),
    ("options-complete", {"A new library.": "n/a"}),
    ("options-complete", {"## § 4.": "### Do nothing\n\n- **Description:** Wait.\n\n## § 4."}),
    ("brief-complete", WAITING | {"     Cons: New.\n": ""}),
    ("awaiting-matches", {"user_question: null": f"user_question: {BRIEF}"}),
    ("decision-explicit", {"Option A — JWT": "Option A — PASETO"}),
    ("decision-explicit", {"Option A — JWT": "Option A — Opaque"}),
    ("decision-explicit", {"user_response: null": "user_response: Option A — PASETO"}),
    ("implications-concrete", {"[INTERFACES]": "[DOMAIN]"}),
    ("implications-concrete", {"[INTERFACES]": "[]"}),
    ("implications-concrete", {"Add the field token with payload {sub: string}.": "Update the docs accordingly."}),
    ("implications-concrete", {"Add the field token with payload {sub: string}.": "Revise the related sections."}),
    ("status-valid", {"status: accepted": "status: draft"}),
    ("sources-match", {"[web, ": "["}),
    ("sources-match", {"[web, ": "[user, web, "}),
    ("decision-explicit", {"Decision: Option A — JWT": "We lean to JWT"}),
    ("decision-explicit", {"Option A — JWT": "Option C — SAML"}),
    ("decision-explicit", WAITING | {" Multiple valid options; choice depends on product direction.": ""}),
    ("no-silent-pick", {"The gateway reads only JWT (§ 4 Web).": "It feels right."}),
    ("implications-concrete", {"**`INTERFACES` § 5.2:** Add the field token with payload {sub: string}.": "Update the docs."}),
    ("reversal-cost", {"**Cost:** medium": "**Cost:** low"}),
    ("reversal-cost", {"- **Reasoning:** Both clients would change.\n": ""}),
    ("reversal-cost-plausible", {"[INTERFACES]": "[INTERFACES, DOMAIN]", "string}.\n": "string}.\n- **`DOMAIN.md` § 2:** Define the term token.\n"}),
    ("brief-complete", WAITING | {"  How to respond: edit this file.": ""}),
    ("prerequisite-named", WAITING | {"Multiple valid options; choice depends on product direction.": "This decision depends on the key store."}),
    ("supersession-marked", {"(§ 4 Web).": "(§ 4 Web). This supersedes D-001."}),
    ("resolved-date", {"resolved_date: 2026-02-01": "resolved_date: null"}),
    ("resolved-date", {"status: accepted": "status: proposed"}),
    ("slug-unique", {PLACE: "D-002-gateway/DECISION.md"}),
    ("slug-unique", {PLACE: "D-002-gateway-2/DECISION.md"}),
    ("question-once", {"INTERFACES§5.2": "ARCHITECTURE§1"}),
    ("scratch-kept", {"scratch/size.py": "size.py"}),
    ("scratch-kept", {"python size.py": "python -V"}),
    ("citations-stable", {"U-03 waits for it.": "U-03 waits for it, see INTERFACES.md line 40."}),
    ("open-questions-count", {"open_questions: 1": "open_questions: 2"}),
    ("reference-resolves", {"`D-001` —": "`D-007` —"}),
    ("answer-completed", WAITING | {"status: awaiting-user\n": "status: accepted\n", "user_response: null": 'user_response: "Option B"'}),
]  # fmt: skip


def shelve(changes):
    write("INTERFACES.md", "- [ ] Which of the *various* formats\n  should tokens use?")
    write(
        "decisions/D-001-gateway/DECISION.md",
        "---\nstatus: accepted\nquestion_origin: ARCHITECTURE § 1\n---\n",
    )
    parts = [SOUND, PLACE, "scratch/size.py"]
    for old, new in changes.items():
        assert any(old in part for part in parts), old
        parts = [part.replace(old, new) for part in parts]
    file = write(Path("decisions", parts[1]), parts[0])
    write(file.parent / parts[2], "print(300)")
    return file


@pytest.mark.parametrize(
    "changes",
    [
        {},
        WAITING,
        {
            "Option A — JWT": "Option A — JSON Web Tokens",
            "`INTERFACES` §": "`docs/INTERFACES.md` §",
        },
        {"Option A — JWT": "Option A — signed JWTs, since the gateway has no PASETO"},
    ],
)
def test_a_sound_dossier_passes(cli, changes):
    ran = cli("dossier", "lint", shelve(changes), "--strict", "--json")
    assert (ran.json["findings"], ran.json["checked"], ran.code) == ([], 1, 0)


@pytest.mark.parametrize(("item", "changes"), CASES, ids=[item for item, _ in CASES])
def test_one_broken_item_gives_one_invariant(cli, item, changes):
    file = shelve(changes)
    ran = cli("dossier", "lint", file, "--strict", "--json")
    assert {finding["invariant"] for finding in ran.json["findings"]} == {f"dossier-{item}"}
    assert (ran.code, ran.json["findings"][0]["origin"]["path"]) == (1, file.as_posix())


def test_every_dossier_invariant_has_a_case(base):
    names = {entry["name"] for entry in base.invariants()["items"]}
    assert {n for n in names if n.startswith("dossier-")} == {
        f"dossier-{item}" for item, _ in CASES
    }


def test_a_finding_has_its_line(cli):
    file = shelve({"300 bytes.": "Some bytes.", "kind: resolution": "kind: memo"})
    lines = [f["origin"]["line"] for f in cli("dossier", "lint", file, "--json").json["findings"]]
    assert [file.read_text().split("\n")[line - 1] for line in lines] == [
        "kind: memo",
        "- **Cons:** Some bytes.",
    ]


def test_a_dossier_in_the_wrong_place_is_still_one(cli):
    file = shelve({PLACE: "D-002-token-format.md"})
    assert "dossier-path" in cli("dossier", "lint", file).out


def test_lint_never_passes_on_nothing_or_on_broken_yaml(cli):
    write("docs/adr/0001-a.md", "# A\n\n## Status\n\nAccepted\n")
    assert cli("dossier", "lint", "docs").code == 2
    ran = cli("dossier", "lint", shelve({"title: token-format": "title: a: b"}))
    assert (ran.code, "DECISION.md:7: broken YAML" in ran.err) == (2, True)
