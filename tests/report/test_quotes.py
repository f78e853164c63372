from hypothesis import given
from hypothesis import strategies as st

from attitude_core.report.quotes import CUE, MAX_SENTENCE_CHARS, OBJECT, PLAIN, SUBJECT, highlight, shorten


def span(start, end, field="text"):
    return {"field": field, "start": start, "end": end, "text": "Раз. Озерия осудила Лесландию."[start:end]}


def test_only_mentions_inside_the_sentence_are_marked():
    subjects, objects = [span(0, 3), span(5, 11), span(12, 19, "title")], [span(8, 14), span(20, 29)]
    assert highlight(span(5, 30), subjects, objects) == [
        (SUBJECT, "Озерия"),
        (PLAIN, " осудила "),
        (OBJECT, "Лесландию"),
        (PLAIN, "."),
    ]


@given(st.lists(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=3), min_size=3, max_size=3))
def test_pieces_join_up_to_the_sentence_however_marks_overlap(marks):
    pieces = highlight(span(5, 30), *([span(*place) for place in own] for own in marks))
    assert "".join(text for _, text in pieces) == span(5, 30)["text"]


def test_a_cue_is_marked_around_a_name_inside_it():
    pieces = highlight(span(5, 30), [], [span(20, 29)], [span(12, 30)])
    assert pieces == [(PLAIN, "Озерия "), (CUE, "осудила "), (OBJECT, "Лесландию"), (CUE, ".")]


def test_an_endless_sentence_keeps_both_ends():
    filler = (PLAIN, " слово" * 500)
    pieces = shorten([filler, (SUBJECT, "Озерия"), filler, (SUBJECT, "она"), filler, (OBJECT, "Лесландию")])
    assert [piece for piece in pieces if piece[0] != PLAIN] == [(SUBJECT, "Озерия"), (OBJECT, "Лесландию")]
    assert sum(len(text) for _, text in pieces) < MAX_SENTENCE_CHARS
