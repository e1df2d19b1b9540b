"""A spreadsheet's totals are not inputs."""

import pytest

from support import rule, write

SHEETS = {
    "customer,amount\nA,10\nB,20\nTotal,30": [4],
    "customer,amount\nA,10\nTOTAL:,999": [3],
    "customer;amount\nA;10,50\nB;1000\nSumme;1.010,50": [4],
    "customer,amount\nA,1\nB,2\nNorth Total,3\nC,4\nD,5\nSouth Total,9\nGrand Total,12": [4, 7, 8],
    "customer,amount\nA,10\nB,20\n,30": [4],
    "amount\n10\n20\n30": [],
    "customer,amount\nA,10\nTotal,25\nB,20": [],
}


@pytest.mark.parametrize("sheet", SHEETS)
def test_totals_are_named_and_left_out(base, cli, sheet):
    logic = {"style": "predicate", "key": "amount", "op": ">", "value": 15}
    base.add({"decisions": [rule("big", inputs=["order/amount"], logic=logic)]})
    ran = cli("eval", "big", "--batch", write("in.csv", sheet), "--json")
    totals, lines = SHEETS[sheet], range(2, sheet.count("\n") + 2)
    assert [item["line"] for item in ran.json["items"]] == [n for n in lines if n not in totals]
    assert all(f"Line {line} is a row of totals" in ran.err for line in totals)
