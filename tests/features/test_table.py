"""Stored features. `format-1` was made from the stored corpus of format 1, and is never rewritten."""

import shutil
from pathlib import Path

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.features.examples import examples
from attitude_core.features.table import MANIFEST, read_rows
from attitude_core.papers.vectors import VECTORS, read_vectors

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "признаки [1]")


def test_format_1_opens(copy):
    rows = list(read_rows(copy, "corpus"))
    title = next(row for row in rows if row["terms"] == ["Турцию", "осудила", "Франция"])
    assert (len(rows), title["polarity"]) == (5, [0, -1, 0])
    assert title["attitudes"] == [{"subject": "Франция", "object": "Турция", "label": "neg"}]
    assert [len(example.attitudes) for example in examples(rows)] == [1, 1, 1]
    assert read_vectors(copy).lookup(["осудить", "спорить"]).tolist() == [[1, 0], [0, 2]]


def test_what_is_not_there_is_named(copy):
    with pytest.raises(AttitudesError, match="It has: corpus"):
        list(read_rows(copy, "rusentrel"))
    with pytest.raises(AttitudesError, match="holds no features"):
        list(read_rows(copy.parent, "corpus"))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [(MANIFEST, '{"format_version": 2}', "Upgrade"), ("part-00000.parquet", "", "damaged"), (VECTORS, "", "damaged")],
)
def test_later_or_damaged_features_are_refused(copy, file, content, message):
    (copy / file).write_text(content)
    with pytest.raises(AttitudesError, match=message):
        list(read_rows(copy, "corpus")), read_vectors(copy)
