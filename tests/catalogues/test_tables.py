"""Registers, control lists and decision logs in CSV files and workbooks."""

import datetime
from pathlib import Path

import openpyxl
import pytest

from decisis.engine import InputError, KnowledgeBase
from support import broken, names, record, write

REGISTER = """\
Risk ID,Risk,Probability,Impact,Risk Owner,Status,Next review,Notes
R-1,"Cards leak, at rest",High,Very High,Ana,Open,31/01/2027,=1+1
R-2,Outage,Low,Medium,Bo,Closed,01/02/2027,
"""


def risks(base):
    query = "risks | select code, title, likelihood, severity, owner, status, review_by"
    return [tuple(row.values()) for row in base.query(query)["items"]]


READ = [
    ("R-1", "Cards leak, at rest", "High", "Very High", "Ana", "open", "2027-01-31"),
    ("R-2", "Outage", "Low", "Medium", "Bo", "closed", "2027-02-01"),
]


@pytest.mark.parametrize(
    "text",
    [
        REGISTER,
        f"Risk register,,\nAs of May,,\n\n{REGISTER}\nTotal,2,,,,,,\n",
        "sep=;\n" + REGISTER.replace(",", ";").replace("leak;", "leak,"),
        REGISTER.replace(",", "\t").replace("leak\t", "leak,"),
        REGISTER.replace("31/01/2027", "1/31/27").replace("01/02/2027", "2/1/27"),
        REGISTER.replace("31/01/2027", "31.01.2027").replace("01/02/2027", "1 Feb 2027"),
        "```\n" + REGISTER.replace("31/01/2027", "46418").replace("01/02/2027", "46419") + "```",
    ],
)
def test_usual_headers_map_by_themselves_however_the_file_was_saved(base, text):
    base.import_files(write("risks.csv", text), as_="risks")
    assert risks(base) == READ
    assert base.show("r-01")["extra"] == {"Notes": "=1+1"}


def test_the_mapping_is_remembered_and_edits_are_followed(base, cli):
    write("risks.csv", "Nr,Gefahr,Wer\n1,Brand,Ana\n")
    ran = cli("import", "risks.csv", "--as", "risks", "--column", "title=Gefahr")
    assert "id=Nr, title=Gefahr. Kept under extra: Wer." in ran.err
    cli("import", "risks.csv", "--column", "owner=Wer")
    write("risks.csv", "Wer,Nr,Gefahr\nBo,2,Flut\n")
    result = base.import_files(".")
    assert (result["added"], result["removed"], base.show("Flut")["owner"]) == (1, 1, "Bo")


def test_the_settings_can_hold_the_mapping():
    write("r.csv", "Gefahr,Due\nBrand,01/02/2027\n")
    write(
        "decisis.toml",
        '[[tables]]\npath = "r.csv"\nas = "risks"\ndate_order = "month-first"\n'
        'columns = { title = "Gefahr", review_by = "Due" }\n',
    )
    assert KnowledgeBase.from_files().show("risk.r/brand")["review_by"] == "2027-01-02"


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (REGISTER, {"as_": None}, "--as risks"),
        (REGISTER.replace("31/01", "03/01"), {}, r"risks\.csv:2: '03/01/2027' may have the day"),
        (REGISTER.replace("01/02", "02/28"), {}, r"risks\.csv:3: .* another order"),
        (REGISTER.replace("R-2", "R-1"), {}, r"risks\.csv:3: duplicate id"),
        (REGISTER.replace("Notes", "Status"), {}, "status is ambiguous"),
        (REGISTER.replace('rest"', "rest"), {}, r"risks\.csv:2: broken CSV"),
        (REGISTER, {"columns": {"owner": "Who"}}, "no column is headed 'Who'"),
        (REGISTER, {"columns": {"ower": "Notes"}}, "no field 'ower'"),
        ("a,b\n1,2\n", {}, "The header seems to be: 'a', 'b'"),
        ("", {}, "is empty"),
    ],
)
def test_what_cannot_be_read_is_named_and_changes_nothing(base, text, options, message):
    with pytest.raises(InputError, match=message):
        base.import_files(write("risks.csv", text), **{"as_": "risks", **options})
    assert not base.exists()


def test_a_torn_row_and_an_unreadable_cell_are_named(base):
    text = REGISTER + "R-3,Flood,Low,Low,Cy,Open,Yearly,R-4,Fire,Low\n"
    result = base.import_files(write("risks.csv", text), as_="risks")
    assert broken(result, "table-row-whole") == broken(result, "table-cell-readable") == ["r-3"]
    assert "risks.csv: Line 4: Its row is torn" in " ".join(result["notes"])
    assert base.show("R-3")["extra"]["review_by"] == "Yearly"


def test_a_workbook_with_banners_help_text_and_other_sheets(base):
    book = openpyxl.Workbook()
    book.active.title = "Guidance"
    book.active.append(["Name", "Description"])
    sheet = book.create_sheet("Register")
    sheet.append(["Details", None, None, "Inherent", None, "Residual", None, "Follow-up"])
    sheet.append(["ID", "Title", "Owner", *["Likelihood", "Impact"] * 2, "Review date", "Status"])
    sheet.append(["Give each risk a reference of its own", "A few words"])
    sheet.append([1, "=1+1", "Ana", "5", "5", "3 - Possible ", 2.0, "31/01/2027", "Accepted"])
    sheet.append([2, "Outage", None, "4", "4", "1 - Rare", 1, datetime.datetime(2027, 2, 1)])
    sheet.merge_cells("C4:C5")
    sheet.cell(1000, 1).number_format = "0"
    book.save("risks.xlsx")
    result = base.import_files("risks.xlsx", as_="risks")
    assert risks(base) == [
        ("1", "=1+1", "3 - Possible", "2", "Ana", "accepted", "2027-01-31"),
        ("2", "Outage", "1 - Rare", "1", "Ana", None, "2027-02-01"),
    ]
    said = " ".join(result["notes"])
    assert "Not read: Guidance." in said and "Line 3: This row" in said
    assert base.coverage()["summary"]["risks"]["excepted"] == 1
    Path("risks.xlsx").write_bytes(Path("risks.xlsx").read_bytes()[:500])
    with pytest.raises(InputError, match="cannot be read as a workbook"):
        base.import_files("risks.xlsx")


def test_records_and_logs_link_to_the_rows_that_they_name(base):
    text = "\n## Compliance\n\nv5.0.0-1.2.5\n\n## Consequences\n\nIt mitigates R-01. See R-2.\n"
    base.import_files(write("adr/0001-escape.md", record("Escape", more=text)).parent)
    log = "ID,Decision,Status,Superseded by,Controls\nD1,Tea,Replaced,D2,\nD2,Coffee,Approved,,V1.2.6\n"
    base.import_files(write("log.csv", log), as_="decisions")
    asvs = (
        "chapter_id,chapter_name,section_id,section_name,req_id,req_description,L\n"
        "V1,Encoding,V1.2,Injection,V1.2.5,Verify one thing.,1\n"
        "V1,Encoding,V1.2,Injection,V1.2.6,Verify another.,2\n"
    )
    base.import_files(write("Standard_5.0.0_en.csv", asvs), as_="authorities")
    base.import_files(write("risks.csv", REGISTER), as_="risks")
    decision = base.show("0001-escape")
    assert decision["mandated_by"] == ["authority.asvs-5.0.0/v1.2.5"]
    assert (decision["mitigates"], decision["cites"]) == (["risk.risks/r-1"], ["risk.risks/r-2"])
    assert names(base.query("decisions where in force and has supersedes")) == ["d2"]
    assert names(base.by_aspect("level/2")) == ["v1.2.6"]
    group = base.coverage(where="authorities")["groups"][0]
    assert (group["name"], group["decided"]) == ("encoding", 2)
    assert base.check()["ok"]
