import random
from datetime import date

import pyarrow as pa
import pytest

from attitude_core.io.location import Location
from attitude_core.store import reprints
from attitude_core.store.format import fingerprint
from attitude_core.store.signatures import signatures
from attitude_core.store.writer import new_run_id, open_or_create, write_part, writing
from benchmarks.synthetic import WORDS


def story(seed, words=120):
    return " ".join(random.Random(seed).choices(WORDS, k=words))


def mark(folder, documents, day=None):
    """Store the stories of (doc_id, title, text) rows, and give each row's story and reprint mark."""
    rows = pa.table(
        {
            "doc_id": [doc_id for doc_id, _, _ in documents],
            "version": [fingerprint(title, text) for _, title, text in documents],
            "day": pa.array([day] * len(documents), pa.date32()),
            "chars": [len(title + text) for _, title, text in documents],
            "signature": list(signatures((title, text) for _, title, text in documents)),
        }
    )
    with writing(open_or_create(Location.parse(folder)), new_run_id()) as writer:
        marked, stories = reprints.mark_reprints(writer.store, rows)
        chunk = writer.new_chunk("model")
        chunk.parts.append(write_part(writer.scratch, "stories", [stories]))
        writer.publish(chunk)
    return list(zip(marked["story"].to_pylist(), marked["reprint"].to_pylist(), strict=True))


@pytest.mark.parametrize(
    ("title", "text", "is_reprint"),
    [
        ("Заголовок", story(1), True),
        ("Другой заголовок", f"Москва, 13 мая. {story(1)} Об этом сообщает агентство.", True),
        ("Заголовок", f"<p class='lead'>{story(1).upper().replace(' ', '&nbsp;')}</p>", True),
        ("Заголовок", story(2), False),
        ("Заголовок", f"{story(1, 40)} {story(3, 80)}", False),
    ],
    ids=["copy", "retitled and credited", "markup", "same title only", "shared background"],
)
def test_what_counts_as_a_reprint(tmp_path, title, text, is_reprint):
    [(original, _)] = mark(tmp_path, [("a", "Заголовок", story(1))])
    [(found, reprint)] = mark(tmp_path, [("b", title, text)])
    assert (found == original, reprint) == (is_reprint, is_reprint)


def test_short_documents_are_told_apart_by_their_titles(tmp_path):
    titles = ["Франция осудила Турцию", "Турция осудила Францию", "Франция осудила Турцию", "🙂", "🙁", "Да"]
    marks = mark(tmp_path, [(str(number), title, "") for number, title in enumerate(titles)])
    assert [reprint for _, reprint in marks] == [False, False, True, False, False, False]


def test_a_small_edit_is_no_reprint_of_itself(tmp_path):
    before = mark(tmp_path, [("a", "", story(1)), ("b", "", story(1))])
    assert mark(tmp_path, [("a", "", story(1) + " Дополнено."), ("b", "", story(1) + " Тоже.")]) == before


def test_marks_do_not_depend_on_where_chunks_end(tmp_path):
    rng = random.Random(0)
    documents = [(str(n), "", f"{story(rng.randrange(12), 60)} {story(n + 99, rng.randrange(25))}") for n in range(150)]
    whole = mark(tmp_path / "whole", documents)
    in_parts = [row for start in range(0, 150, 7) for row in mark(tmp_path / "parts", documents[start : start + 7])]
    assert whole == in_parts
    assert 12 < len({name for name, _ in whole}) < 100


def test_past_the_horizon_the_stories_nearest_in_date_are_compared(tmp_path, monkeypatch):
    for year in (2020, 2021, 2022):
        mark(tmp_path, [(str(year), "", story(year))], date(year, 1, 1))
    monkeypatch.setattr(reprints, "HORIZON", 1)
    marks = mark(tmp_path, [("near", "", story(2021)), ("far", "", story(2022))], date(2021, 1, 2))
    assert [reprint for _, reprint in marks] == [True, False]


def test_a_short_text_years_later_is_another_story(tmp_path):
    days = [date(2014, 3, 1), date(2024, 9, 1), date(2024, 9, 20), date(2014, 2, 25)]
    marks = [mark(tmp_path, [(str(day), "", "Грузия осудила Россию.")], day)[0] for day in days]
    assert [reprint for _, reprint in marks] == [False, False, True, True]
