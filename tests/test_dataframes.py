from pathlib import Path

import pandas as pd
import pytest

import attitude_core
from attitude_core import limits
from attitude_core.cli import main
from attitude_core.errors import AttitudesError
from attitude_core.models.extractor import Extractor
from attitude_core.nn.bundle import DEFAULT_MODEL
from attitude_core.records import Article

TEXT = "Франция осудила Турцию."  # invented
STORE = Path(__file__).parent / "store" / "format-1" / "store"


@pytest.mark.parametrize(
    ("news", "document"),
    [
        (TEXT, 0),
        ([None, float("nan"), TEXT], 2),
        (pd.Series([pd.NA, TEXT], ["a", "b"], dtype="string"), "b"),
        (pd.DataFrame({"Заголовок": [None, None], "content": [None, TEXT], 3: 1}, index=[7, 5]), 5),
        (pd.DataFrame({"title": [TEXT]}, index=pd.MultiIndex.from_tuples([("a", 1)])), ("a", 1)),
    ],
)
def test_findings_carry_the_index_of_the_input(extractor, news, document):
    found, expected = attitude_core.extract(news), extractor.extract(news)[-1]
    assert found.entities[["document", "entity"]].values.tolist() == [[document, "Франция"], [document, "Турция"]]
    for table in "attitudes", "sentiments":
        rows = getattr(found, table)
        assert list(rows.document) == [document] * len(expected[table])
        assert list(rows.evidence) == [own["evidence"] for own in expected[table]]


def test_no_news_gives_empty_tables_with_their_columns():
    attitudes = attitude_core.extract(pd.DataFrame({"text": []})).attitudes
    assert attitudes.empty
    assert {"document", "subject", "object", "label", "kind", "confidence"} <= set(attitudes)


def test_a_model_may_be_a_string_and_an_article_may_lack_a_field(extractor):
    assert Extractor.load(str(DEFAULT_MODEL)).extract([Article(None, TEXT)]) == extractor.extract(TEXT)


def test_a_document_that_cannot_be_scored_is_reported():
    with pytest.warns(UserWarning, match="1 of the documents"):
        found = attitude_core.extract(["", "я" * (limits.MAX_DOCUMENT_CHARS + 1)])
    assert list(found.errors.document) == [1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"news": 5}, "`news` is of type int"),
        ({"news": {"text": TEXT}}, "`news` is of type dict"),
        ({"news": [TEXT, 5]}, "Item 1 of `news` is 5"),
        ({"news": pd.DataFrame({"text": [[TEXT]]}, index=["a"])}, "Row 'a' of column 'text'"),
        ({"news": pd.DataFrame({"title": [TEXT], "story": [TEXT]})}, "'title', 'story'. Name one with `text_column`"),
        ({"news": pd.DataFrame({"text": [TEXT]}), "title_column": "head"}, "no column 'head'"),
        ({"news": TEXT, "model": 5}, "The model is 5"),
        ({"news": TEXT, "model": "nowhere"}, "nowhere is not a model"),
    ],
)
def test_a_wrong_argument_is_named(arguments, message):
    with pytest.raises(AttitudesError, match=message):
        attitude_core.extract(**arguments)


@pytest.mark.parametrize("table", ["documents", "attitudes", "entities", "pairs"])
def test_a_store_opens_as_it_is_exported(tmp_path, table):
    with pytest.raises(SystemExit):
        main(["export", str(STORE), "--table", table, "--level", "country", "--to", str(tmp_path / "a.parquet")])
    frame = attitude_core.read_store(STORE, table, level="country")
    assert len(frame)
    pd.testing.assert_frame_equal(frame, pd.read_parquet(tmp_path / "a.parquet"))


def test_the_filters_of_a_store():
    name = attitude_core.read_store(STORE, "entities").entity[0]
    assert set(attitude_core.read_store(STORE, "entities", entities=name).entity) == {name}
    assert attitude_core.read_store(STORE, since="2100-01-01").empty
    for filters, message in ({"since": "вчера"}, "`since` is 'вчера'"), ({"after": 1}, "no filter `after`"):
        with pytest.raises(AttitudesError, match=message):
            attitude_core.read_store(STORE, **filters)


def test_the_version_is_shown(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out.startswith("attitudes 0.")
