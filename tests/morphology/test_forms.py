import random

import pytest

from attitude_core.morphology import navec
from attitude_core.morphology.analyzer import analyzer, fold, in_dictionary
from attitude_core.morphology.forms import case_endings, dictionary_forms, guessed_forms, nominative


def test_reading_by_paradigm_agrees_with_pymorphy():
    words = random.Random(0).sample(sorted(navec.vocabulary()[0]), 1500)
    assert [in_dictionary(word) for word in words] == [analyzer().word_is_known(word) for word in words]
    declined = 0
    for word in words:
        parses = analyzer().parse(word) if in_dictionary(word) else []
        assert [form.tag for form in dictionary_forms(word)] == [str(parse.tag) for parse in parses]
        for form, parse in zip(dictionary_forms(word), parses, strict=True):
            if form.case_bit:
                declined += 1
                expected, (own, endings) = parse.inflect({"nomn"}), case_endings(form)
                assert nominative(word, form) == (fold(expected.word) if expected else "")
                cases = {fold(word).removesuffix(own) + ending for ending in endings}
                assert cases <= {fold(other.word) for other in parse.lexeme}
    assert declined > 1000


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("глокинского", "глокинский"),
        ("глоко-кудринскую", "глоко-кудринская"),
        ("глоцкого-кудринского", "глоцкий-кудринский"),
    ],
)
def test_an_adjective_outside_the_dictionary_has_a_nominative(word, expected):
    assert not dictionary_forms(word)
    assert expected in [nominative(word, form) for form in guessed_forms(word)]
