import random

import pytest

from attitude_core.features.examples import examples
from attitude_core.features.featurizer import feature_table
from attitude_core.nn.encoders.stand_ins import passages
from attitude_core.nn.terms import join
from tests.invented import marked


@pytest.fixture
def terms(pipeline):
    def make(*lines):
        documents = [marked(str(number), line) for number, line in enumerate(lines)]
        return join([example.terms for example in examples(feature_table("", documents, pipeline))])

    return make


def test_a_name_gives_way_to_a_stand_in_of_its_type_and_case(terms):
    line = "[a Норвегию] осудила [b Колумбия], сказал {c Олег Петров} {d Игорю Лапину} в [a Норвегии]."
    assert [p.text for p in passages(terms(line))] == ["Испанию осудила Италия, сказал Миллер Картеру в Испании."]


def test_the_transformer_cannot_tell_which_names_were_there(terms):
    one, other = terms("[a Россия] осудила [b Грузию]."), terms("[a Боливия] осудила [b Замбию].")
    assert list(passages(one)) == list(passages(other))


def test_passages_hold_every_term_in_order(terms):
    shuffler = random.Random(0)
    words = ["дом", "и", ",", "(", ")", "«", "»", "%", "5", "—"]
    joined = terms(*(" ".join(["[a Чили]", *shuffler.choices(words, k=shuffler.randrange(200))]) for _ in range(20)))
    cut = [
        p.text[start:end].strip() for p in passages(joined) for start, end in zip([0, *p.ends], p.ends, strict=False)
    ]
    assert cut == list(joined.words)
