import random

from attitude_core.text import navec
from attitude_core.text.forms import case_forms, dictionary_forms, nominative
from attitude_core.text.morphology import analyzer, fold, in_dictionary


def test_inflecting_by_paradigm_agrees_with_the_dictionary():
    words = random.Random(0).sample(sorted(navec.vocabulary()[0]), 1500)
    assert [in_dictionary(word) for word in words] == [analyzer().word_is_known(word) for word in words]
    declined = [form for word in words for form in dictionary_forms(word) if form.case_bit]
    assert len(declined) > 1000
    for form in declined:
        expected = form.parse.inflect({"nomn"})
        assert nominative(form) == (fold(expected.word) if expected else "")
        assert set(case_forms(form)) <= {fold(other.word) for other in form.parse.lexeme}
