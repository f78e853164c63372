import random

from attitude_core.entities.tagger import Tagger
from attitude_core.features.examples import examples, merge_repeats
from attitude_core.features.featurizer import feature_rows
from attitude_core.nn.stand_ins import passages
from attitude_core.nn.terms import join
from attitude_core.sources.corpora.written import parse_line


def featurized(*lines):
    return examples(feature_rows("", [parse_line(str(number), line) for number, line in enumerate(lines)], Tagger()))


def texts(line):
    return [passage.text for passage in passages(featurized(line)[0].terms)]


def test_a_name_gives_way_to_a_stand_in_of_its_type_and_case():
    line = "[a Норвегию] осудила [b Колумбия], сказал {c Олег Петров} {d Игорю Лапину} в [a Норвегии]."
    assert texts(line) == ["Испанию осудила Италия, сказал Миллер Картеру в Испании."]


def test_the_transformer_cannot_tell_which_names_were_there():
    assert texts("[a Россия] осудила [b Грузию].") == texts("[a Боливия] осудила [b Замбию].")


def test_passages_hold_every_term_in_order():
    shuffler = random.Random(0)
    words = ["дом", "и", ",", "(", ")", "«", "»", "%", "5", "—"]
    lines = [" ".join(["[a Чили]", *shuffler.choices(words, k=shuffler.randrange(200))]) for _ in range(20)]
    terms = join([example.terms for example in featurized(*lines)])
    cut = [p.text[start:end].strip() for p in passages(terms) for start, end in zip([0, *p.ends], p.ends, strict=False)]
    assert cut == list(terms.words)


def test_rows_of_one_sentence_merge_and_keep_their_tones():
    rows = featurized("[a Норвегию] хвалят, а Колумбию ругают. => a+", "Норвегию хвалят, а [a Колумбию] ругают. => a-")
    [merged] = merge_repeats(rows)
    assert [merged.sentiments[entity] for entity in merged.terms.entities] == [1, 2]
