import csv
import gzip
import io
import json
import random
import zipfile
from datetime import datetime

import polars as pl
import pytest
import xlsxwriter
from sources.puller import ndjson
from ukg.connectors.tables import LINE, Wanted, delimited, json_shapes, read_objects, stack

from ukg.errors import UkgError

PLAIN = "id,name,domain\n007,Søren & Müller,sm.example\n2,NA,\n"
OBJECTS = [{"id": "007", "name": "Søren & Müller", "domain": "sm.example"}, {"id": 2, "name": "NA", "domain": None}]
RECORDS = {"007": {"name": "Søren & Müller", "domain": "sm.example"}, "2": {"name": "NA"}}
CELLS = [["id", "name", "domain"], ["007", "Søren & Müller", "sm.example"], [2, "NA"]]


def workbook(**sheets):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return data.getvalue()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def parquet(rows):
    data = io.BytesIO()
    pl.DataFrame(rows, strict=False).write_parquet(data)
    return data.getvalue()


SAVED = {
    "cp1252.csv": PLAIN.replace("\n", "\r\n").encode("cp1252"),
    "utf16.tsv": PLAIN.replace(",", "\t").encode("utf-16"),
    "bom.csv": PLAIN.encode("utf-8-sig"),
    "mac.csv": PLAIN.replace("\n", "\r").encode(),
    "hint.csv": "sep=;\n" + PLAIN.replace(",", ";"),
    "titled.csv": 'Customers "2026,,\n,,\n' + PLAIN.upper()[:15] + PLAIN[15:] + ",,\nExported by Ines,,\n",
    "fenced.csv": f"```csv\n{PLAIN}```\n",
    "nul.ndjson": ndjson(*OBJECTS).replace("NA", r"NA\u0000"),
    "totals.csv": PLAIN + "Total,2,\n",
    "joined.csv": PLAIN.replace("\n2", "\n\ufeffid,name,domain\n2"),
    "spaced.csv": PLAIN.replace(",", ", ").replace("NA", '"NA"'),
    "trailing.csv": PLAIN.replace("example", "example,,").replace("NA,", "NA"),
    "packed.csv.gz": gzip.compress(PLAIN.encode()),
    "packed.zip": zipped({"export/customers.csv": PLAIN, "__MACOSX/export/._customers.csv": "\0"}),
    "lines.ndjson": "\ufeff" + ndjson(*OBJECTS).replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(OBJECTS, indent=2),
    "page.json": json.dumps({"count": 2, "customers": OBJECTS}),
    "pretty.json": "".join(json.dumps(item, indent=2) for item in OBJECTS),
    "typed.parquet": parquet(OBJECTS),
    "book.xlsx": workbook(Notes=[["Read me"]], Customers=[[], ["Customers 2026"], *CELLS, [], ["Printed in March"]]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(puller, name):
    assert puller.table(name, SAVED[name]).pull().records == RECORDS


REFUSED = {
    "overlong.csv": ("id,name\n1,A\n2,B, Inc.\n", "overlong.csv, line 3"),
    "unclosed.csv": ('id,name\n1,"A\n2,B\n', "line 2: a quote opens"),
    "stray.csv": ('id,name\n1,"A "B" C"\n', "line 2: text follows"),
    "cut.csv": ("id,name,domain\n1,Halden,halden.example\n2,Pell", "line 3: the file ends"),
    "idaho.csv": ("key,name,region\n1,Boise Works,ID\n2,Other,WA\n", "no `id` column"),
    "twice.csv": ("id,Name,NAME\n1,A,B\n", "2 columns called `Name`"),
    "nameless.csv": ("id,name\n1,A\n,B\n", "line 3: the row has no `id`"),
    "rounded.csv": ("id,name\n3.60001E+11,A\n", "3.60001E+11"),
    "repeated.csv": ("id,name\nk41,A\nk41,B\n", "line 3: the ID `k41` is also on line 2"),
    "dated.csv": ("id,updated_at\n1,soon\n", "line 2: `soon` is not a date"),
    "empty.csv": ("", "It is empty"),
    "broken.ndjson": ('{"id": 1}\n\n{"id": 2, "name": "A\n', "line 3: this is not valid JSON"),
    "scalar.ndjson": ('{"id": 1}\n7\n', "line 2: expected a record"),
    "deep.ndjson": ('{"id": 1}\n{"id": 2, "a": ' + "[" * 100_000 + "]" * 100_000 + "}", "nested over 100"),
    "deep.json": ("[" * 100_000, "nested over 100"),
    "long.xlsx": (workbook(A=[["id"], [987654321987654321]]), "was rounded"),
    "two.xlsx": (workbook(A=CELLS, B=CELLS), "Choose one with `sheet:`"),
    "float.parquet": (parquet({"id": [9007199254740993.0]}), "was rounded"),
    "cut.csv.gz": (gzip.compress(PLAIN.encode())[:-12], "cut short"),
    "notes.docx": ("x", "Cannot tell the format"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_damaged_or_ambiguous_input_is_named(puller, name):
    content, cause = REFUSED[name]
    message = puller.table(name, content).refused()
    assert cause in message and name in message


def test_limits_are_above_real_exports_and_refuse_beyond(puller):
    assert len(puller.table("a.csv", f"id,name\n1,{'x' * 500_000}\n").pull().records["1"]["name"]) == 500_000
    assert "longer than" in puller.table("a.csv", f"id,name\n1,{'x' * 10_000_001}\n".encode()).refused()
    assert "unzips to over" in puller.table("a.zip", zipped({"a.csv": b"\n" * 101_000_000})).refused()


def test_a_record_with_only_an_id_is_no_footer(puller):
    assert list(puller.table("a.csv", "id,name\n1,A\n,\n2,\n").pull().records) == ["1", "2"]
    assert list(puller.table("a.csv", "id,name\nA 1,A\n,\nB 2,\n").pull().records) == ["A 1", "B 2"]
    assert list(puller.table("a.csv", "id,name\n1,A\ntotal,Total Energies\n").pull().records) == ["1", "total"]


def test_an_accent_far_into_the_file_still_decides_its_encoding(puller):
    rows = "".join(f"{number},{'x' * 1000}\n" for number in range(1500))
    assert puller.table("a.csv", f"id,name\n{rows}z,Søren\n".encode("cp1252")).pull().records["z"] == {"name": "Søren"}
    assert puller.table("a.csv", "id,name\n1,Řeka\n".encode("cp1250"), encoding="cp1250").pull().records == {
        "1": {"name": "Řeka"}
    }


def test_a_phone_or_postcode_that_went_through_a_float(puller):
    puller.table("a.csv", "id,phone,postcode\n1.0,4155550142.0,94105.0\n").pull()
    assert puller.records == {"1.0": {"phone": "4155550142", "postcode": "94105"}}


def test_usual_names_are_taken_and_said(puller):
    text = "Customer ID,Company Name,Website,E-mail,Phone,Fax,SF Account\n1,Larkfen,l.example,a@l.example,1,2,x\n"
    puller.table("a.csv", text, id="customer id", fields={"phone": ["Phone", "Fax"]}, ids={"sf": "sf_account"}).pull()
    assert puller.records == {
        "1": {"name": "Larkfen", "domain": "l.example", "email": "a@l.example", "phone": ["1", "2"], "id:sf": "x"}
    }
    assert "`Company Name` as name, `Website` as domain" in puller.notes
    assert (
        "Did you mean `Website`?"
        in puller.table("a.csv", text, id="Customer ID", fields={"domain": "Websit"}).refused()
    )
    assert "Did you mean `domain`?" in puller.table("a.csv", text, fields={"domian": "Website"}).refused()


def test_json_is_reached_into_without_rounding(puller):
    rows = [
        {"id": 2**70, "Contact": {"E-mail": "a@x.example"}, "sites": [{"host": "a.example"}, {"host": "b.example"}]},
        {"id": 2.0, "contact": "none", "sites": {"host": "c.example"}, "name": {"first": "not text"}},
        {"id": "3", "name": "cut \ud83d", "tags": ["Test", "x"]},
        {"id": "4", "name": "[Old] cut \ud83d [2]"},
    ]
    fields = {"email": "contact.email", "domain": "sites.host"}
    assert puller.table("a.ndjson", ndjson(*rows), fields=fields, exclude={"tags": "test"}).pull().records == {
        str(2**70): {"email": "a@x.example", "domain": ["a.example", "b.example"]},
        "2": {"domain": "c.example"},
        "4": {"name": "[Old] cut ? [2]"},
    }


@pytest.mark.parametrize(
    "spelling",
    ["2026-03-02T09:15:00.000+0000", "2026-03-02T10:15:00+01:00", "2026-03-02 09:15:00 UTC", "3/2/2026 9:15 AM"]
    + ["02.03.2026 09:15", "2-Mar-26 09:15", "March 2nd, 2026 9:15 am", "Mon, 02 Mar 2026 09:15:00 GMT", "1772442900"]
    + ["1772442900000", "2026/03/02 09:15", "2026-03-02T09:15:00", "3/2/26 09:15", "2026-03-02 04:15:00-05"],
)
def test_spellings_of_a_time(puller, spelling):
    puller.table("a.csv", f'id,Updated At\n1,"{spelling}"\n2,N/A\n').pull()
    assert puller.extract.records["updated_at"].to_list() == [datetime(2026, 3, 2, 9, 15), None]


def test_day_and_month_are_settled_by_the_column_then_the_setting_or_region(puller):
    def born(*dates, **source):
        text = "id,birth_date\n" + "".join(f"{number},{date}\n" for number, date in enumerate(dates))
        return puller.table("a.csv", text, "person", **source).pull().records["0"]["birth_date"], puller.notes

    assert born("3/4/1961", "25/4/1961") == ("1961-04-03", "")
    assert born("22383") == ("1961-04-12", "")
    assert born("3/4/61", dates="day_first") == ("1961-04-03", "")
    date, note = born("3/4/1961")
    assert date == "1961-03-04" and "month first" in note


@pytest.mark.parametrize("seed", range(25))
def test_the_quick_csv_parser_agrees_with_the_strict_one(monkeypatch, seed):
    dice, text = random.Random(seed), io.StringIO()
    pieces = ["a", "é", " ", ",", '"', "\n", "NA", "#", "\\", "'"]
    rows = [[str(n), *("".join(dice.choices(pieces, k=dice.randrange(4))) for _ in "ab")] for n in range(120)]
    csv.writer(text, lineterminator="\n", quoting=seed % 2).writerows([["id", "a", "b"], *rows])
    data = text.getvalue()
    if seed > 4:
        at = dice.randrange(len(data) // 2, len(data))
        data = data[:at] + dice.choice([*pieces, "\n\n"]) + data[at + dice.randrange(2) :]

    def read(block):
        monkeypatch.setattr(delimited, "BLOCK", block)
        try:
            return stack(delimited.read_delimited(io.StringIO(data), "a.csv", Wanted(("id", "a", "b"), ("id",)))).rows()
        except UkgError as error:
            return str(error)

    assert read(60) == read(1_000_000)
    if seed <= 4:
        assert [row[:3] for row in read(60)] == [tuple(cell.strip() or None for cell in row) for row in rows]


def test_a_rare_shape_among_many_lines_is_not_missed(monkeypatch):
    monkeypatch.setattr(json_shapes, "SAMPLE", 5)
    rows = [{"id": number, "a": {"b": "x"}, "c": ["y"]} for number in range(100)]
    rows[33], rows[34], rows[37] = (
        {"ID": 33},
        {"id": 34, "a": {"b": ["p", "q"]}},
        {"id": 37.0, "a": {"b": "x"}, "c": ["y"]},
    )
    table = read_objects(rows, "input", Wanted(("id", "a.b"), ("id",))).sort(LINE)
    assert table["id"].to_list() == list(map(str, range(100)))
    assert table["ab"][34].to_list() == ["p", "q"]
