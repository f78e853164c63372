"""Packing, encodings, Parquet and text files. The news written here is invented."""

import bz2
import gzip
import io
import json
import pickle
import zipfile
from datetime import UTC, date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pydantic import ValidationError

from attitude_core.errors import AttitudesError
from attitude_core.sources.news import Document, ReadOptions, list_files, read_file

TEXT = "Франция осудила Турцию за новые учения, а Греция поддержала Кипр."
LINE = json.dumps({"text": TEXT}, ensure_ascii=False) + "\n"


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def parquet(columns, **settings):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, **settings)
    return file.getvalue()


FORMATS = {
    "a.jsonl": LINE.encode(),
    "a.json": f"[{LINE}]".encode(),
    "a.CSV": f'id,text\n1,"{TEXT}"\n'.encode(),
    "a.txt": TEXT.encode(),
    "a.parquet": parquet({"text": [TEXT]}),
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_in_every_packing(read, name):
    content = FORMATS[name]
    packings = [
        (name, content),
        (name + ".gz", gzip.compress(content[:9]) + gzip.compress(content[9:])),
        (name + ".gz", content),
        (name + ".bz2", bz2.compress(content)),
        ("a.zip", zipped({f"news/{name}": content, f"__MACOSX/._{name}": b"\0\5"})),
        ("a.zip", zipped({name + ".gz": gzip.compress(content)})),
    ]
    assert [[document.text for document in read(*packing)] for packing in packings] == [[TEXT]] * len(packings)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251", "cp866"])
def test_encodings_need_no_option(read, encoding):
    assert [document.text for document in read("a.txt", TEXT.encode(encoding))] == [TEXT]
    for shift in range(4):  # the sample for detection ends at a different byte of a character
        content = (" " * shift + LINE * 1000).encode(encoding)
        assert {document.text for document in read("a.jsonl", content)} == {TEXT}


@pytest.mark.parametrize(("most", "odd"), [("utf-8", "cp1251"), ("cp1251", "utf-8"), ("cp1251", "koi8-r")])
def test_a_line_in_another_encoding_is_rejected_and_never_misread(read, most, odd):
    records = read("a.jsonl", LINE.encode(most) * 5 + LINE.encode(odd) + LINE.encode(most) * 5)
    assert records.pop(5).reason == "bad encoding"
    assert [document.text for document in records] == [TEXT] * 10


def test_a_given_encoding_is_used(read):
    assert read("a.txt", TEXT.encode("koi8-r"), encoding="koi8-r")[0].text == TEXT
    assert read("a.txt", TEXT.encode("cp1251"), encoding="utf-8")[0].record.startswith("\\udcd4")


@pytest.mark.parametrize("count", [100, 5000])
def test_a_cut_archive_gives_its_records_and_then_an_error(stream, count):
    packed = gzip.compress("".join(f'{{"text": "Новость {number}"}}\n' for number in range(count)).encode())
    found = []
    with pytest.raises(AttitudesError, match=r"a\.jsonl\.gz is damaged or cut short"):
        found.extend(document.text for document in stream("a.jsonl.gz", packed[:-30]))
    assert count / 2 < len(found) < count
    assert found == [f"Новость {number}" for number in range(len(found))]


def test_a_bad_member_does_not_cost_the_rest_of_a_zip(stream):
    records = stream("a.zip", zipped({"1.csv": "x,y\n1,2\n", "2.jsonl": LINE + "oops"}))
    assert next(records).text == TEXT
    assert next(records).detail.startswith("2.jsonl: ")
    with pytest.raises(AttitudesError, match=r"1\.csv in .*a\.zip has no text column"):
        next(records)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", zipped({"xl/workbook.xml": "<x/>"}), "damaged workbook"),
        ("messages.html", '<html><div class="page_wrap"><div class="page_header">', "with JSON as the format"),
        ("a.pdf", "%PDF-1.4", "is not JSON, CSV, Parquet"),
        ("a.zip", zipped({"a.jsonl": LINE})[:-10], "damaged"),
        ("a.csv.gz", b"\x1f\x8boops", "damaged"),
        ("a.parquet", FORMATS["a.parquet"][:-10], "damaged"),
        ("a.parquet", parquet({"story": [TEXT]}), "no text column.*'story'"),
    ],
    ids=range(7),
)
def test_a_fault_of_the_whole_file_names_file_and_cause(read, name, content, message):
    with pytest.raises(AttitudesError, match=f"{name} .*{message}"):
        read(name, content)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv"])
def test_an_empty_file_has_no_records(read, name):
    assert read(name, "") == read("a.zip", zipped({name: ""})) == read("a.zip", zipped({})) == []


def test_damage_to_any_byte_of_a_zip_is_an_error_or_harmless(read):
    packed = zipped({"я.jsonl": LINE})
    errors = 0
    for place in range(len(packed)):
        try:
            records = read("a.zip", packed[:place] + b"\xff" + packed[place + 1 :])
        except AttitudesError:
            errors += 1
        else:
            assert [document.text for document in records] == [TEXT]
    assert errors > len(packed) / 2


@pytest.mark.parametrize(
    ("column", "settings", "expected"),
    [
        (pa.array([date(2024, 5, 13)]), {}, "00:00"),
        (pa.array([datetime(2024, 5, 13, 14, 30)], pa.timestamp("ns")), {}, "14:30"),
        (pa.array([datetime(2024, 5, 13, 11, 30, tzinfo=UTC)], pa.timestamp("ms", "Asia/Omsk")), {}, "14:30"),
        (pa.array([datetime(2024, 5, 13, 11, 30)]), {"use_deprecated_int96_timestamps": True}, "14:30"),
    ],
)
def test_parquet_dates(read, column, settings, expected):
    [document] = read("a.parquet", parquet({"Текст": [TEXT], "Дата": column}, **settings))
    assert document.date.isoformat() == f"2024-05-13T{expected}:00+03:00"


def test_parquet_rows_are_rejected_one_by_one(read):
    document, *rejected = read("a.parquet", parquet({"text": [TEXT.encode(), None, b"\xff"], "id": [1, 2, 3]}))
    assert document.text == TEXT
    assert [(r.position, r.reason, json.loads(r.record)["id"]) for r in rejected] == [
        (2, "empty", 2),
        (3, "bad encoding", 3),
    ]


def test_options_are_strict_and_reach_workers():
    options = ReadOptions(text_column="story")
    assert pickle.loads(pickle.dumps(options)) == options
    for wrong in ({"txt_column": "a"}, {"timezone": "Moscow"}, {"encoding": "cp1215"}):
        with pytest.raises(ValidationError, match=next(iter(wrong))):
            ReadOptions(**wrong)


@pytest.mark.parametrize(
    ("pattern", "count", "dated"),
    [
        ("lenta.csv", 607, True),
        ("lenta-*", 1, True),
        ("ods-*", 36, True),
        ("ria.json", 20, False),
        ("*.zip", 218, False),
    ],
)
def test_published_archives_need_no_options(data_folder, pattern, count, dated):
    files = list_files([str(data_folder / "news" / "formats" / pattern)])
    records = [record for file in files for record in read_file(file, ReadOptions())]
    assert len(records) == len({record.doc_id for record in records if isinstance(record, Document)}) == count
    assert all(record.title and record.text and (record.date is not None) == dated for record in records)
