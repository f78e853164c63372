import json

import pytest

from attitude_core.cli import main
from attitude_core.models.extractor import Extractor
from attitude_core.records import Article
from attitude_core.supervision.pairs import Pair

# Invented. It hints at an attitude, and states none.
TALKS = "Норвегия напомнила Колумбии о долге. "
PRAISE = "Норвегия поблагодарила Колумбию за помощь. "


def claims(result):
    return [(a["subject"], a["object"], a["label"], a["basis"]) for a in result["attitudes"]]


@pytest.fixture(scope="module")
def informed():
    return Extractor.load(background=[Pair("Норвегия", "Колумбия", "neg", 1), Pair("Колумбия", "Норвегия", "neg", 2)])


def test_background_is_off_by_default(extract):
    assert claims(extract(TALKS)) == []


def test_what_background_implies_is_marked_and_has_a_sentence(informed):
    [result] = informed.extract([Article(text=TALKS)])
    assert ("Норвегия", "Колумбия", "neg", "background") in claims(result)
    assert all(attitude["evidence"] for attitude in result["attitudes"])


def test_a_statement_outranks_background(informed):
    [result] = informed.extract([Article(text=TALKS + PRAISE)])
    assert [claim for claim in claims(result) if claim[0] == "Норвегия"] == [("Норвегия", "Колумбия", "pos", "text")]


def test_background_implies_nothing_of_other_pairs(informed):
    [result] = informed.extract([Article(text=TALKS.replace("Колумб", "Бразил"))])
    assert claims(result) == []


def test_the_command_reads_a_list_as_a_spreadsheet_saves_it(tmp_path, capfd):
    (pairs := tmp_path / "pairs.csv").write_bytes(
        "Норвегия;Колумбия;против\r\nКолумбия;Норвегия;-1\r\n".encode("cp1251")
    )
    with pytest.raises(SystemExit, match="0"):
        main(["extract", TALKS, "--background", str(pairs)])
    assert claims(json.loads(capfd.readouterr().out)) == [("Норвегия", "Колумбия", "neg", "background")]
