import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.entities.identity import Identity
from attitude_core.errors import AttitudesError
from attitude_core.supervision.pair_files import parse_pairs
from attitude_core.supervision.pairs import MinedPair, Names, Pair, PairList, match_key, mine_pairs

PLAIN = "subject,object,label\nФранция,Греция,pos\nФранция,Турция,neg\n"


def triples(content):
    return [pair[:3] for pair in parse_pairs(content, "pairs.csv")]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode(),
        PLAIN.replace(",", ";").replace("\n", "\r\n").encode("cp1251"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        f"# мой список\n\n{PLAIN}\n,,\n".encode("utf-8-sig"),
        "Франция,Греция,1\nФранция,Турция,-1".encode(),
        "Оценка,Объект,Субъект,Заметка\nЗа,Греция, Франция ,\nПротив,Турция,Франция,давно\n".encode(),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(content):
    assert triples(content) == [("Франция", "Греция", "pos"), ("Франция", "Турция", "neg")]


@given(
    st.dictionaries(
        st.tuples(*[st.sampled_from(["Франция", 'ООО "Порт, причал"', "Анна Светлова", "Кипр; север"])] * 2),
        st.sampled_from(["pos", "neg"]),
    ),
    st.sampled_from(",;\t"),
)
def test_what_a_csv_writer_saves_is_read_back(labels, delimiter):
    rows, text = [(*pair, label) for pair, label in labels.items()], io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("subject", "object", "label"), *rows])
    assert triples(text.getvalue().encode()) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{PLAIN}Кипр,Греция,дружба\n", "line 4"),
        (f"{PLAIN},Греция,pos\n", "line 4"),
        (f"{PLAIN}франция,Греция,neg\n", "lines 2 and 4"),
        ("subject,object\nФранция,Греция\n", "lacks a column"),
        ("PK\3\4\0\0\0sheet", "not a text file"),
    ],
)
def test_a_bad_list_is_refused_with_the_cause(content, message):
    with pytest.raises(AttitudesError, match=message):
        triples(content.encode())


def test_pairs_match_through_known_names_surnames_and_aliases():
    names = Names(aliases={match_key("Париж"): "Франция"})
    pairs = PairList([Pair("РФ", "Париж", "pos", 2), Pair("Анна Светлова", "Кипр", "neg", 3)], names)
    russia, france, cyprus = (Identity(name, "LOC") for name in ("Россия", "Франция", "Кипр"))
    assert pairs.find(russia, france).line == 2
    assert pairs.find(france, russia) is None
    assert pairs.find(Identity("Светлова", "PER"), cyprus).line == 3
    assert pairs.find(Identity("Ольга Светлова", "PER"), cyprus) is None


def test_mining_keeps_pairs_that_many_stories_label_alike():
    stories = {"often": "abc", "reprinted": "aaaa", "disputed": "abc"}
    votes = [(subject, "X", "neg", story) for subject, told in stories.items() for story in told]
    votes += [("disputed", "X", "pos", story) for story in "de"]
    assert mine_pairs(votes, 3, 0.8) == [MinedPair("often", "X", "neg", 3, 0)]
    assert mine_pairs(votes, 3, 0.6)[0] == MinedPair("disputed", "X", "neg", 3, 2)
