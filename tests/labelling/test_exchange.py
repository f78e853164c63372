import csv
import html
import io
import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.errors import AttitudesError
from attitude_core.labelling import label_studio, toloka
from attitude_core.labelling.controls import mix_in, read_controls
from attitude_core.labelling.exchange import read_exports, write_tasks
from attitude_core.labelling.items import Item, Kind, Target, unpack
from tests.labelling.helpers import NEG, NEU, POS, item, label_studio_export, pair, save, toloka_results, varied

ITEMS = [item(1), item(2), item(3, role="control")]
PIECE = st.text("аЯ <>&\"'\t\n\r=@\\🙂", max_size=8)


@given(PIECE, PIECE.filter(bool), PIECE)
def test_any_text_stays_text_and_comes_back_whole(before, name, after):
    asked = Item(before + name + after, (Target(name, "PER", ((len(before), len(before + name)),)),), before)
    shown = re.fullmatch(r"<p>([^<>]*)<mark [^<>]*>([^<>]*)</mark>([^<>]*)</p>", asked.html())
    assert [html.unescape(piece) for piece in shown.groups()] == [before, name, after]
    assert list(label_studio.read_tasks(Path(), label_studio.encode_tasks([asked]))) == [(asked, [])]
    table = toloka.encode_tasks([asked])
    assert list(toloka.read_items(Path(), table)) == [asked]
    assert [cell[:1] for cell in list(csv.reader(io.StringIO(table), delimiter="\t"))[1]] == ["<", "v", ""]


def test_a_control_does_not_show_its_answer():
    [task] = json.loads(label_studio.encode_tasks([ITEMS[2]]))
    assert not re.search("control|positive", json.dumps(task))
    _, packed, golden = toloka.encode_tasks([ITEMS[2]]).splitlines()[1].split("\t")
    assert (unpack(packed).role, unpack(packed).gold, golden) == ("task", (), "positive")


@pytest.mark.parametrize("items", [ITEMS, [pair(), pair("entry", (NEG, NEU))]])
@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8", "\t"), ("utf-16", "\t"), ("cp1251", ";")])
def test_both_tools_give_the_same_votes(tmp_path, items, encoding, delimiter):
    studio = save(tmp_path / "a.json", label_studio_export(items, varied, ["a", "b", "c"]), encoding)
    table = save(tmp_path / "b.tsv", toloka_results(items, varied), encoding, delimiter)
    for path in (studio, table):
        found, votes = read_exports([path])
        assert found == items
        assert {vote[:3] for vote in votes} <= {(asked, who, varied(asked)) for asked in items for who in "abc"}
        assert {vote.labeller for vote in votes} == set("abc")


def test_an_export_given_twice_counts_once(tmp_path):
    path = save(tmp_path / "a.json", label_studio_export([*ITEMS, ITEMS[2]], varied))
    assert len(read_exports([path, path])[1]) == 12


def test_skips_and_rejected_work_carry_no_answer(tmp_path):
    tasks, rows = label_studio_export(ITEMS[:1], varied, [1]), toloka_results(ITEMS[:1], varied, "a")
    tasks[0]["annotations"][0]["was_cancelled"], rows[0]["ASSIGNMENT:status"] = True, "REJECTED"
    _, votes = read_exports([save(tmp_path / "a.json", tasks), save(tmp_path / "b.tsv", rows)])
    assert [vote.choices for vote in votes] == [(), ()]


def test_the_answer_of_a_deleted_user_is_read(tmp_path):
    tasks = label_studio_export(ITEMS[:1], varied, [None, 2])
    _, votes = read_exports([save(tmp_path / "a.json", tasks)])
    assert [(vote.labeller, bool(vote.choices)) for vote in votes] == [("deleted", True), ("2", True)]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda task: task["annotations"][0]["result"][0]["value"].update(choices=["so-so"]), "unknown answer 'so-so'"),
        (lambda task: task["annotations"][0]["result"][0].update(from_name="tone"), "0 choices for `answer`"),
        (lambda task: task["annotations"][0].pop("completed_by"), "completed_by: Field required"),
        (lambda task: task["annotations"][0].update(lead_time="long"), "lead_time"),
        (lambda task: task.update(annotations=7), "annotations"),
        (lambda task: task["data"].update(item=task["data"]["item"][:-20]), "`item` is missing or damaged"),
        (lambda task: task["data"].update(item="v2.abc"), "Upgrade attitudes"),
        (lambda task: task.pop("data"), "not JSON-MIN"),
    ],
)
def test_a_bad_label_studio_task_is_named(tmp_path, damage, message):
    tasks = label_studio_export(ITEMS, varied)
    damage(tasks[1])
    with pytest.raises(AttitudesError, match=rf"a.json, row 2 \(task 101\): .*{message}"):
        read_exports([save(tmp_path / "a.json", tasks)])


EXPORT = json.dumps(label_studio_export(ITEMS, varied))


@given(st.integers(1, len(EXPORT) - 1))
def test_an_export_cut_anywhere_names_the_row(cut):
    whole = sum(match.start() + 2 <= cut for match in re.finditer(r'\]\}(, \{"data"|\]$)', EXPORT))
    with pytest.raises(AttitudesError, match=f"row {whole + 1}: broken or cut-off JSON"):
        list(label_studio.read_tasks(Path("a.json"), EXPORT[:cut]))


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("OUTPUT:answer", "so-so", "unknown answer 'so-so'"),
        ("OUTPUT:answer", "", "an answer is missing"),
        ("GOLDEN:answer", "yes", "unknown answer 'yes'"),
        ("INPUT:item", "", "missing or damaged"),
        ("ASSIGNMENT:worker_id", "", "id is empty"),
        ("ASSIGNMENT:status", "LOST", "unknown status"),
        ("ASSIGNMENT:started", "01.02.2024 10:00", "is not a time"),
        ("ASSIGNMENT:submitted", "2020-01-01T00:00:00", "before it was started"),
    ],
)
def test_a_bad_toloka_row_is_named(tmp_path, column, value, message):
    rows = toloka_results(ITEMS, varied)
    rows[3][column] = value
    with pytest.raises(AttitudesError, match=f"b.tsv, line 5: .*{message}"):
        read_exports([save(tmp_path / "b.tsv", rows)])


def test_a_table_of_tasks_is_no_export(tmp_path):
    write_tasks(tmp_path / "tasks.tsv", ITEMS)
    with pytest.raises(AttitudesError, match=r"line 1: no column OUTPUT:answer\. It has: INPUT:html"):
        read_exports([tmp_path / "tasks.tsv"])


def test_tasks_replace_no_file(tmp_path):
    path = save(tmp_path / "export.json", ["precious"])
    with pytest.raises(AttitudesError, match="there already"):
        write_tasks(path, ITEMS)
    assert path.read_text() == '["precious"]'


def test_controls_are_read_as_a_spreadsheet_saves_them(tmp_path):
    text = "Тест\r\n\r\nText;Subject;Object;Answer;Reverse\r\nНовая Чили хвалит Чили.;Новая Чили;Чили;pos;Нейтрально"
    (tmp_path / "c.csv").write_bytes(text.encode("cp1251"))
    [control] = read_controls(tmp_path / "c.csv", Kind.ATTITUDE, "control")
    assert ([target.spans for target in control.targets], control.gold) == ([((0, 10),), ((18, 22),)], (POS, NEU))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Хвалят Лугову.,Лугова,pos", "'Лугова' is not in the text"),
        ("Хвалят Лугову.,,pos", "'' is not in the text"),
        ("Хвалят Чили.,Чили,neg", "another answer"),
        ("Да, хвалят Чили.,Чили,pos", "wrong number of cells"),
    ],
)
def test_a_bad_control_is_named(tmp_path, row, message):
    (tmp_path / "c.csv").write_text(f"text,entity,answer\nХвалят Чили.,Чили,pos\n{row}\n", "utf-8")
    with pytest.raises(AttitudesError, match=f"line 3: .*{message}"):
        read_controls(tmp_path / "c.csv", Kind.SENTIMENT, "control")


def test_one_task_in_ten_is_a_control_at_no_fixed_place():
    items = [item(number) for number in range(90)]
    mixed = mix_in(items, [item(100 + number, role="control") for number in range(4)], 10, seed=0)
    places = [at for at, asked in enumerate(mixed) if asked.role == "control"]
    assert [at // 10 for at in places] == list(range(10))
    assert len({at % 10 for at in places}) > 1
    assert sorted(asked for asked in mixed if asked.role == "task") == sorted(items)
