"""`in force` and `in force on` today must not come apart."""

import pytest

from decisis.engine import InputError
from support import broken, ids
from support.gate import choice


def test_a_status_cannot_change_on_a_day_that_is_yet_to_come(base):
    base.add({"decisions": [choice("a", date="2025-01-01"), choice("b", status="proposed")]})
    for change in (
        lambda on: base.activate("b", on=on),
        lambda on: base.supersede("a", "b", "Better.", on=on, dry_run=True),
        lambda on: base.retire("a", "Unused.", on=on),
    ):
        with pytest.raises(InputError, match="2026-03-02 is in the future"):
            change("2026-03-02")
        change("2026-03-01")
        today = base.query("decisions where in force on 2026-03-01")
        assert ids(today) == ids(base.query("decisions where in force"))


def test_such_a_date_in_a_document_is_reported(base):
    ended = {"status": "retired", "retirement_reason": "Unused.", "ended": "2099-01-01"}
    planned = choice("c", status="proposed", date="2099-01-01")
    added = base.add({"decisions": [choice("a", date="2099-01-01"), choice("b", **ended), planned]})
    assert broken(added, "decision-dated-in-future") == ["a", "b"]
