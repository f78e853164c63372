from attitude_core.report.quotes import MAX_SENTENCE_CHARS, OBJECT, PLAIN, SUBJECT, highlight, shorten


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


def test_an_endless_sentence_keeps_both_ends():
    filler = (PLAIN, " слово" * 500)
    pieces = shorten([filler, (SUBJECT, "Озерия"), filler, (SUBJECT, "она"), filler, (OBJECT, "Лесландию")])
    assert [piece for piece in pieces if piece[0] != PLAIN] == [(SUBJECT, "Озерия"), (OBJECT, "Лесландию")]
    assert sum(len(text) for _, text in pieces) < MAX_SENTENCE_CHARS
