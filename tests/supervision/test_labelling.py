"""From invented titles to labels, and from labels to an article's sentences."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.features.examples import examples
from attitude_core.features.featurizer import feature_table
from attitude_core.models.pipeline import Pipeline
from attitude_core.nn.labels import DOUBTFUL, SURE
from attitude_core.records import KINDS, Article
from attitude_core.sources.corpora.collected import labelled_document
from attitude_core.spark.collect_tasks import analyse_articles
from attitude_core.supervision.contexts import label_article
from attitude_core.supervision.labelling import FrameRule, Rule, decide
from attitude_core.supervision.pairs import Names, Pair, PairList
from attitude_core.supervision.summary import why_nothing
from tests.supervision.invented import BODY

LISTED = [Pair("Франция", "Турция", "neg", 2), Pair("Иван Петров", "Турция", "neg", 3)]
PAIRS = PairList(LISTED, Names())


@pytest.fixture(scope="module")
def label(frames, read):
    def labelled(title, text):
        rule, findings = FrameRule.of(frames), decide(read(title), PAIRS, Names(), Rule.BOTH).findings
        return label_article(*next(analyse_articles([Article(title, text)], rule)), findings, Names(), rule)

    return labelled


@pytest.mark.parametrize(
    ("title", "both", "by_frames", "by_pairs", "outcome"),
    [
        ("Франция осудила Турцию", ["neg"], ["neg"], ["neg"], "agree"),
        ("Франция поддержала Турцию", [], ["pos"], ["neg"], "conflict"),
        ("Греция поддержала Кипр", [], ["pos"], [], "frames"),
        ("МИД Франции осудил турецкие власти", ["neg"], ["neg"], ["neg"], "agree"),
        ("Эксперты оценили санкции Франции против Турции", [], ["neg"], ["neg"], "in_passing"),
        ("Франция и Турция начали переговоры", [], [], ["neg"], "pairs"),
    ],
)
def test_which_titles_each_rule_keeps(read, title, both, by_frames, by_pairs, outcome):
    decisions = [decide(read(title), PAIRS, Names(), rule) for rule in Rule]
    assert [[finding.label for finding in decision.findings] for decision in decisions] == [both, by_frames, by_pairs]
    assert outcome in decisions[0].outcomes


def test_only_sentences_with_both_ends_are_kept(label):
    row = label("Франция осудила Турцию", BODY)
    assert [sentence["number"] for sentence in row["sentences"]] == [0, 2, 5]
    assert [mention["entity"] for mention in row["sentences"][1]["mentions"]] == ["Франция", "Турция", "Греция"]
    assert row["attitudes"] == [
        {
            "subject": "Франция",
            "object": "Турция",
            "label": "neg",
            "kind": "criticise",
            "cues": [{"sentence": 0, "start": 8, "end": 15, "kind": "criticise", "doubtful": False}],
            "rules": ["frames", "pairs"],
            "frames": [{"start": 8, "end": 15, "id": "0_34", "polarity": -1, "negated": False}],
            "turned_by": None,
            "pair_line": 2,
        }
    ]


def test_the_trainer_gets_cues_and_kinds_through_adjectives_and_countries(label):
    row = label("Франция осудила турецкие власти", "Погода ясная. МИД Франции сообщил о нападении на турецкий порт.")
    [example] = examples(feature_table("own", [labelled_document(row | {"doc_id": "1"})], Pipeline()))
    said = example.labels.statements[["subject", "object", "cue_start", "kind", "status"]].tolist()
    assert [
        (example.names[subject], example.names[target], example.terms.words[cue], list(KINDS)[kind], status)
        for subject, target, cue, kind, status in said
    ] == [("Франция", "Турция", "осудила", "criticise", SURE), ("Франция", "Турция", "нападении", "attack", DOUBTFUL)]


def test_the_body_can_show_that_a_surname_is_a_namesake(label):
    assert label("Петров осудил Турцию", "Об этом сказал министр Иван Петров.")
    assert label("Петров осудил Турцию", "Об этом сказал министр Олег Петров.") is None


@given(st.lists(st.sampled_from(["", " ", "<p>", "\r\n", "🔥 ", "&nbsp;"]), min_size=3, max_size=3))
def test_offsets_select_the_original_text(label, dirt):
    title, text = f"{dirt[0]}Франция {dirt[1].strip('<p>').strip()}осудила Турцию", dirt[2] + BODY
    row = label(title, text)
    for sentence in row["sentences"]:
        assert (text if sentence["number"] else title)[sentence["start"] :].startswith(sentence["text"])
        for mention in sentence["mentions"]:
            assert sentence["text"][mention["start"] : mention["end"]][:-1] == mention["entity"][:-1]
    entry = row["attitudes"][0]["frames"][0]
    assert row["sentences"][0]["text"][entry["start"] : entry["end"]] == "осудила"


@pytest.mark.parametrize(
    ("counts", "rule", "advice"),
    [
        ({"untitled": 3}, Rule.BOTH, "--title-column"),
        ({"titles": 3}, Rule.BOTH, "fires on no title"),
        ({"titles": 3, "frames": 2}, Rule.BOTH, "--min-stories"),
        ({"titles": 3, "listed": 2}, Rule.PAIRS, "Check its names"),
    ],
)
def test_an_empty_result_names_the_step_that_emptied_it(counts, rule, advice):
    assert advice in why_nothing(counts, rule)
