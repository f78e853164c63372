from hypothesis import given, settings
from hypothesis import strategies as st

from attitude_core.arrays import code_points
from attitude_core.text.lexicon import Lexicon
from attitude_core.text.scanning import TOKEN, scan
from attitude_core.text.words import word_code

PIECES = st.sampled_from([*"-'’.,:/*_«) \n\u00a0²", "...", "12", "Перу", "к", "http", "https://", "я" * 99, "а-" * 5])
TEXTS = st.lists(PIECES | st.characters(), max_size=20).map(lambda pieces: f" {''.join(pieces)} ")


@given(TEXTS)
@settings(max_examples=1000)
def test_arrays_find_the_tokens_that_the_pattern_defines(text):
    starts, ends = scan(code_points(text))
    assert list(zip(starts.tolist(), ends.tolist(), strict=True)) == [match.span() for match in TOKEN.finditer(text)]


@given(st.lists(st.lists(PIECES, max_size=20).map(" ".join), max_size=4))
def test_words_and_codes_are_right_when_words_fight_over_slots(texts):
    lexicon = Lexicon(slot_bits=2)
    for text in (f" {text} " for text in texts * 2):
        words, codes = lexicon.look_up(text, code_points(text), *scan(code_points(text)))
        assert words.tolist() == TOKEN.findall(text)
        assert codes.tolist() == list(map(word_code, words))
