"""The news here is invented."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.errors import AttitudesError
from attitude_core.limits import MAX_RECORD_BYTES
from attitude_core.sources.news import Document

ROWS = [
    ["Дата", "Заголовок", "Текст"],
    ["13.05.2024", "Ёлки и «палки»", 'Франция осудила Турцию, пишет "Вестник".\nГреция; Кипр.'],
    ["01.02.2024", "Без текста", ""],
]
EXPECTED = [("2024-05-13", *ROWS[1][1:]), ("2024-02-01", *ROWS[2][1:])]


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def texts(records):
    return [record.text if isinstance(record, Document) else (record.position, record.reason) for record in records]


WAYS = {
    "semicolons.csv": saved(delimiter=";"),
    "tabs.tsv": saved(delimiter="\t"),
    "bom.csv": saved(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "cp1251.csv": saved(delimiter=";").encode("cp1251"),
    "unicode-text.txt": saved(delimiter="\t").encode("utf-16"),
    "sep-line.csv": "sep=;\r\n" + saved(delimiter=";"),
    "title-above.csv": saved([["Текст"], ["Выгрузка, май", "", ""], [], *ROWS], delimiter=";"),
    "empty-rows.csv": saved([ROWS[0], [], ROWS[1], ["", " ", ""], ROWS[2], ["", "", ""]]),
    "joined.csv": saved(ROWS[:2]) + "\ufeff" + saved(ROWS[::2]),
    "other-names.csv": saved([[" PUB_DATE", "Headline ", "CONTENT"], *ROWS[1:]]),
    "margins.csv": saved([["", *row, "", ""] for row in ROWS]),
    "trimmed.csv": saved([*ROWS[:2], ROWS[2][:2]]),
}


@pytest.mark.parametrize("name", WAYS)
def test_as_spreadsheets_save_it(read, name):
    assert [(d.date.date().isoformat(), d.title, d.text) for d in read(name, WAYS[name])] == EXPECTED


@given(
    st.lists(st.text(' ,;\t"\\\r\nЯж', max_size=12).map("Текст {}".format), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_text_comes_back_as_it_was_written(read, cells, delimiter):
    content = saved([["text", "id"], *([cell, 1] for cell in cells)], delimiter=delimiter)
    assert texts(read("a.csv", content)) == cells


@given(st.lists(st.text(',"Я ', max_size=8), max_size=5))
def test_broken_rows_never_hide_the_next_row(read, lines):
    content = "\n".join(["id,text", *lines, '1,"Целая, строка"', ""])
    assert texts(read("a.csv", content))[-1] == "Целая, строка"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('id\ttext\n1\t"Вестник" пишет\n2\t"Два\n3\tТри\n', ['"Вестник" пишет', '"Два', "Три"]),
        ('id,text\n1,"Пишет \\"Вестник\\", газета"\n', ['Пишет "Вестник", газета']),
        ('id, text\n1, "Раз, два"\n', ["Раз, два"]),
        ("text\nРаз, два\n", ["Раз, два"]),
        ('id,text\n1,"Раз\n2,Два\n', [(2, "bad quoting"), "Два"]),
        ('id,text\n1,"Раз\nдва"\n2,Три, четыре\n3,Пять\n', ["Раз\nдва", (4, "wrong number of cells"), "Пять"]),
        ("text,id\nРаз,1\nИтого: 1\n", ["Раз", (3, "wrong number of cells")]),
        ("id,text\n1,????? ?????? ???\n2,\n", [(2, "bad encoding"), (3, "empty")]),
    ],
)
def test_rows_off_the_standard(read, content, expected):
    assert texts(read("a.csv", content)) == expected


@pytest.mark.parametrize("cell", ["{}", '"{}"', '"Раз ""\n{}\n2,два"'])
def test_an_oversized_cell_costs_one_row(read, cell):
    content = "id,text\n1," + cell.format("a" * (MAX_RECORD_BYTES + 5)) + "\n2,Два\n,,лишнее\n"
    last_line = 4 + cell.count("\n")
    assert texts(read("a.csv", content)) == [
        (2, "too long"),
        "Два",
        (last_line, "wrong number of cells"),
    ]


def test_column_errors_list_what_is_there(read):
    content = "Выгрузка\nномер;рассказ\n1;Раз\n"
    with pytest.raises(AttitudesError, match=r"a\.csv has no text column.*'номер', 'рассказ'.*--text-column"):
        read("a.csv", content)
    assert texts(read("a.csv", content, text_column="Рассказ")) == ["Раз"]
    with pytest.raises(AttitudesError, match=r"no column 'день'.*--date-column"):
        read("a.csv", content, text_column="рассказ", date_column="день")
    with pytest.raises(AttitudesError, match="two columns named 'text'"):
        read("a.csv", "text,Text\nРаз,Два\n")


def test_headlines_can_be_the_text(read):
    [document] = read("a.csv", "title,date\nРаз,\n", text_column="title")
    assert (document.title, document.text) == ("", "Раз")
