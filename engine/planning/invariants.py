"""Invariants on maps, bundles and dossiers. Most are noted by the readers of their files."""

from collections.abc import Iterator

from ..invariants.cycles import cycles
from ..invariants.invariant import Scope, Violation, invariant
from ..invariants.records import noted_by_reader


@invariant("map-blockers-acyclic", "error", "No chain of `blocked_by` is a cycle.")
def blockers_acyclic(scope: Scope) -> Iterator[Violation]:
    return cycles(scope, "blocked_by")


well_formed = noted_by_reader(
    "map-well-formed", "error", "A map's page, tickets and locks can be read."
)
number_unique = noted_by_reader(
    "map-number-unique", "error", "No two tickets of a map share a number."
)
blocker_known = noted_by_reader(
    "map-blocker-known", "error", "Every blocker is a ticket on the same map."
)
ticket_asks = noted_by_reader(
    "map-ticket-asks",
    "warning",
    "A ticket holds a question, and leaves its interaction to the label.",
)
claim_owned = noted_by_reader("map-claim-owned", "warning", "A claimed ticket has a visible owner.")
claim_released = noted_by_reader("map-claim-released", "warning", "A closed ticket has no lock.")
closure_recorded = noted_by_reader(
    "map-closure-recorded", "warning", "A closed ticket holds its decision or evidence."
)
pointer_current = noted_by_reader(
    "map-pointer-current",
    "warning",
    "A map points to its closed tickets, each in the right section.",
)
exclusion_reasoned = noted_by_reader(
    "map-exclusion-reasoned", "warning", "What a map puts out of scope has a reason."
)
index_current = noted_by_reader(
    "map-index-current",
    "warning",
    "A map on GitHub has all its tickets as children, rightly ticked.",
)

must_confirm_asked = noted_by_reader(
    "bundle-must-confirm-asked", "error", "What a person must confirm is never assumed or deferred."
)
risk_confirmed = noted_by_reader(
    "bundle-risk-confirmed", "warning", "No item of high or critical risk is only assumed."
)
resolution_recorded = noted_by_reader(
    "bundle-resolution-recorded", "warning", "A resolved item has a resolution."
)

front_matter = noted_by_reader(
    "dossier-front-matter", "error", "A dossier has every required key, each of the right type."
)
single_front_matter = noted_by_reader(
    "dossier-single-front-matter", "error", "A dossier has one front matter block."
)
path = noted_by_reader(
    "dossier-path",
    "error",
    "A dossier is at D-NNN-slug/DECISION.md, with a slug of up to five words.",
)
id_matches = noted_by_reader(
    "dossier-id-matches", "error", "A dossier's `id` and heading have its folder's number."
)
slug_unique = noted_by_reader(
    "dossier-slug-unique", "error", "A dossier's slug is its own, and does not end in a counter."
)
status_valid = noted_by_reader(
    "dossier-status-valid", "error", "A dossier's status is one of the five of its lifecycle."
)
kind_valid = noted_by_reader(
    "dossier-kind-valid", "error", "A dossier's kind is `adr` or `resolution`."
)
awaiting_matches = noted_by_reader(
    "dossier-awaiting-matches",
    "error",
    "Only a dossier that is awaiting-user has `awaiting_user` true, and a `user_question`.",
)
resolved_date = noted_by_reader(
    "dossier-resolved-date",
    "error",
    "An accepted dossier has a `resolved_date`; an open one has none.",
)
sections_present = noted_by_reader(
    "dossier-sections-present",
    "error",
    "A dossier has its nine sections, and § 9 says what is open.",
)
no_placeholders = noted_by_reader(
    "dossier-no-placeholders", "error", "No TODO or template text is left in a dossier."
)
precise_language = noted_by_reader(
    "dossier-precise-language", "error", "A dossier has no vague word outside quotes and code."
)
citations_stable = noted_by_reader(
    "dossier-citations-stable", "error", "Outside its evidence, a dossier cites no line numbers."
)
question_quoted = noted_by_reader(
    "dossier-question-quoted", "error", "§ 1 quotes the question of each `question_origin`."
)
batch_listed = noted_by_reader(
    "dossier-batch-listed", "error", "`question_origin` lists each question that § 1 quotes."
)
question_once = noted_by_reader(
    "dossier-question-once", "error", "No two live dossiers share a `question_origin`."
)
options_complete = noted_by_reader(
    "dossier-options-complete", "error", "§ 3 has two or more options, each with its four parts."
)
sources_match = noted_by_reader(
    "dossier-sources-match", "error", "The subsections of § 4 are the `sources_used`."
)
evidence_concrete = noted_by_reader(
    "dossier-evidence-concrete",
    "error",
    "Each piece of evidence has all the fields of its kind.",
)
scratch_kept = noted_by_reader(
    "dossier-scratch-kept", "error", "Runtime evidence cites a file that is in `scratch/`."
)
decision_explicit = noted_by_reader(
    "dossier-decision-explicit",
    "error",
    "§ 5 names one option rightly, or says why it awaits a person.",
)
no_silent_pick = noted_by_reader(
    "dossier-no-silent-pick",
    "error",
    "A pick rests on evidence that § 6 cites, or on a person's word.",
)
brief_complete = noted_by_reader(
    "dossier-brief-complete",
    "error",
    "The `user_question` of a waiting dossier has its five parts, with pros and cons.",
)
prerequisite_named = noted_by_reader(
    "dossier-prerequisite-named",
    "error",
    "A dossier that waits for another decision says so in full.",
)
implications_concrete = noted_by_reader(
    "dossier-implications-concrete",
    "error",
    "Each implication has an artifact, section and exact change, and `implications` agrees.",
)
supersession_marked = noted_by_reader(
    "dossier-supersession-marked",
    "error",
    "§ 7 marks each dossier that an accepted one supersedes.",
)
reversal_cost = noted_by_reader(
    "dossier-reversal-cost", "error", "§ 8 agrees with `reversal_cost`, and gives its reasoning."
)
open_questions_count = noted_by_reader(
    "dossier-open-questions-count", "error", "`open_questions` counts the unticked boxes of § 9."
)
answer_completed = noted_by_reader(
    "dossier-answer-completed", "warning", "A dossier that was answered by hand has been completed."
)
number_sequential = noted_by_reader(
    "dossier-number-sequential", "warning", "A dossier's number follows the one before."
)
question_verbatim = noted_by_reader(
    "dossier-question-verbatim", "warning", "A live dossier's question stands in its source."
)
context_specific = noted_by_reader(
    "dossier-context-specific", "warning", "§ 2 names an artifact or unit."
)
reference_resolves = noted_by_reader(
    "dossier-reference-resolves", "warning", "The dossiers that one cites or supersedes exist."
)
reversal_cost_plausible = noted_by_reader(
    "dossier-reversal-cost-plausible",
    "warning",
    "A change to several top-level artifacts costs `high`.",
)
