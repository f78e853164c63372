"""Stored features. `format-1` was made from the stored corpus of format 1, and is never rewritten."""

import shutil
from pathlib import Path

import pytest

from attitude_core.errors import AttitudesError
from attitude_core.features.examples import examples
from attitude_core.features.table import MANIFEST, read_corpus
from attitude_core.papers.vectors import VECTORS, read_vectors

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(FORMAT_1, tmp_path / "признаки [1]")


def test_format_1_opens(copy):
    rows = read_corpus(copy, "corpus")
    title = next(row for row in rows.to_pylist() if row["terms"] == ["Турцию", "осудила", "Франция"])
    assert len(rows) == 5
    assert title["attitudes"] == [{"subject": "Франция", "object": "Турция", "label": "neg"}]
    assert [(len(own.labels.statements), own.terms.arcs["parent"].any()) for own in examples(rows)] == [(1, True)] * 3
    assert read_vectors(copy).lookup(["осудить", "спорить"]).tolist() == [[1, 0], [0, 2]]


def test_what_is_not_there_is_named(copy):
    with pytest.raises(AttitudesError, match="It has: corpus"):
        read_corpus(copy, "rusentrel")
    with pytest.raises(AttitudesError, match="holds no features"):
        read_corpus(copy.parent, "corpus")


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [(MANIFEST, '{"format_version": 99}', "Upgrade"), ("part-00000.parquet", "", "damaged"), (VECTORS, "", "damaged")],
)
def test_later_or_damaged_features_are_refused(copy, file, content, message):
    (copy / file).write_text(content)
    with pytest.raises(AttitudesError, match=message):
        read_corpus(copy, "corpus"), read_vectors(copy)
