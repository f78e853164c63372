import csv
import io
import json
from contextlib import redirect_stdout
from datetime import UTC, datetime
from xml.etree import ElementTree
from zipfile import ZipFile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.cli import main
from attitude_core.errors import AttitudesError
from attitude_core.export import export_table
from attitude_core.export.files import FORMULA, Target, write_table
from attitude_core.store.views.tables import TABLES


def read_csv(path, **dialect):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""), **dialect))


@pytest.fixture
def one_attitude(publish, document):
    publish([document("a", ["Иран", "Кремль"], [("Иран", "Кремль", "pos", 0.75, 'Раз, "два"\nтри', "Другое")])])


def test_formats_agree(one_attitude, store, tmp_path):
    for suffix in ("csv", "jsonl", "parquet"):
        assert export_table(store, "attitudes", tmp_path / "new" / f"a.{suffix}").rows == 1
    line = json.loads((tmp_path / "new" / "a.jsonl").read_bytes())
    [row] = pq.read_table(tmp_path / "new" / "a.parquet").to_pylist()
    assert row | {"date": row["date"].isoformat()} == line
    assert (tmp_path / "new" / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    cells = dict(zip(*read_csv(tmp_path / "new" / "a.csv"), strict=True))
    line = {name: "" if value is None else value for name, value in line.items()}
    assert cells == line | {"reprint": "false", "confidence": "0.75", "evidence": 'Раз, "два"\nтри'}


def test_semicolons_come_with_decimal_commas(one_attitude, store, tmp_path):
    export_table(store, "attitudes", tmp_path / "a.csv", semicolons=True)
    assert dict(zip(*read_csv(tmp_path / "a.csv", delimiter=";"), strict=True))["confidence"] == "0,75"


@pytest.mark.parametrize("table", TABLES)
def test_an_empty_table_still_writes_its_file(publish, store, tmp_path, table):
    publish()
    for suffix in ("csv", "jsonl", "parquet"):
        assert export_table(store, table, tmp_path / f"a.{suffix}").rows == 0
    assert (tmp_path / "a.jsonl").read_bytes() == b""
    assert read_csv(tmp_path / "a.csv") == [pq.read_table(tmp_path / "a.parquet").column_names]


@pytest.mark.parametrize("semicolons", [False, True])
def test_no_cell_is_a_formula_whichever_separator_is_assumed(publish, document, store, tmp_path, exported, semicolons):
    titles = [
        "=1+1",
        " +1",
        "@канал",
        "-1",
        "\t=1",
        "Раз;=1+1",
        "Раз,=5+5",
        "Раз\n=1+1",
        'Раз;"=1+1"',
        "Раз - два = три",
    ]
    publish([document(str(number), title=title) for number, title in enumerate(titles)])
    export_table(store, "documents", tmp_path / "a.csv", semicolons=semicolons)
    for delimiter in ",;\t":
        cells = [cell for row in read_csv(tmp_path / "a.csv", delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    written = [row[2] for row in read_csv(tmp_path / "a.csv", delimiter=",;"[semicolons])[1:]]
    assert [title.replace("'", "") for title in written] == titles and written[-1] == titles[-1]
    assert [title for (title,) in exported("documents", "title")] == titles


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_failed_export_leaves_the_earlier_file(one_attitude, publish, document, store, tmp_path, suffix):
    publish([document("b")])
    max(store.glob("chunks/*/documents/*.parquet")).write_bytes(b"damaged")
    target = tmp_path / "out" / f"a.{suffix}"
    target.parent.mkdir()
    target.write_bytes(b"earlier")
    with pytest.raises(AttitudesError, match="damaged"):
        export_table(store, "documents", target)
    assert {path: path.read_bytes() for path in target.parent.iterdir()} == {target: b"earlier"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("store --to a.xls", r"End its name in \.csv"),
        ("store --to a.csv --format jsonl", "--format is for"),
        ("store --to a.csv --corrections absent.csv", "no corrections file"),
        ("store --to a.csv --kind love", "The kinds are: criticise"),
        ("store --to a.csv --contains ?", "needs a word"),
        ("store --to a.csv --column topic", "needs a name and a value"),
        ("store --to a.csv --column topic=Спорт", "No document has the column"),
        ("absent --to a.csv", "is not a store"),
        ("store --to a.csv --aliases absent.csv", "no alias file"),
        ("store --to a.csv --aliases a.csv", "is the alias file"),
        ("store --to a.jsonl --semicolons", "is for CSV"),
        ("store --to store/chunks/00000001/documents/part-00000.parquet", "store's own files"),
    ],
)
def test_mistakes_get_a_message(one_attitude, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match=message):
        main(["export", "--table", "attitudes", *arguments.split()])


def test_the_command_reports_unused_aliases(one_attitude, publish, document, tmp_path, monkeypatch, capsys):
    publish([document("b", ["Светлова"]), document("c", ["Анна Светлова"])])
    (tmp_path / "aliases.csv").write_text("Кремль,Россия\nКремл,Россия\nСветлова,Россия\n", "utf-8")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="0"):
        main(["export", "store", "--table", "attitudes", "--to", "a.csv", "--aliases", "aliases.csv"])
    printed = capsys.readouterr()
    assert printed.out == "Wrote 1 row to a.csv\n"
    [misspelt] = printed.err.splitlines()
    assert "line 2 (Кремл → Россия)" in misspelt
    assert "Россия" in read_csv(tmp_path / "a.csv")[1]


def test_a_sheet_has_numbers_dates_and_text_but_no_formulas(one_attitude, publish, document, store, tmp_path):
    attitudes = [("{=1+1}", "Иран", "neg", 0.5, "=2+2\x01")]
    publish([document("old", ["{=1+1}", "Иран"], attitudes, date=datetime(1899, 1, 1, 12, tzinfo=UTC))])
    assert export_table(store, "attitudes", tmp_path / "a.xlsx").rows == 2
    sheet = ElementTree.fromstring(ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml"))
    assert not sheet.findall(".//{*}f")
    header, *rows = (
        {cell.get("r")[0]: "".join(cell.itertext()) for cell in row} for row in sheet.iterfind(".//{*}row")
    )
    first, old = ({header[column]: text for column, text in row.items()} for row in rows)
    assert (first["date"], first["confidence"], first["evidence"]) == ("45425", "0.75", 'Раз, "два"\nтри')
    assert (old["date"][:10], old["subject"], old["evidence"][:4]) == ("1899-01-01", "{=1+1}", "=2+2")


@pytest.mark.parametrize(("options", "suffix"), [([], "csv"), (["--format", "jsonl"], "jsonl")])
def test_standard_output_has_the_table_and_nothing_else(one_attitude, store, tmp_path, capsysbinary, options, suffix):
    export_table(store, "attitudes", tmp_path / f"a.{suffix}")
    with pytest.raises(SystemExit, match="0"):
        main(["export", str(store), "--table", "attitudes", "--to", "-", *options])
    assert capsysbinary.readouterr().out == (tmp_path / f"a.{suffix}").read_bytes().removeprefix(b"\xef\xbb\xbf")


@given(st.lists(st.tuples(*[st.none() | st.text('я ,;"\r\n=')] * 2), max_size=4), st.booleans())
def test_csv_is_quoted_as_python_quotes_it(rows, semicolons):
    table = pa.table({name: pa.array([row[at] for row in rows], pa.string()) for at, name in enumerate("ab")})
    expected = io.StringIO()
    safe = [[cell and FORMULA.sub("'", cell) for cell in row] for row in rows]
    csv.writer(expected, delimiter=";" if semicolons else ",").writerows(["ab", *safe])
    with redirect_stdout(io.TextIOWrapper(written := io.BytesIO())):
        write_table(table.to_reader(), Target(None, semicolons=semicolons))
        assert written.getvalue().decode() == expected.getvalue()
