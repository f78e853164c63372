"""On invented news."""

import numpy as np

from attitude_core.features.examples import examples
from attitude_core.features.featurizer import feature_table
from attitude_core.nn.labels import ABSENT, ALTERNATIVE, DOUBTFUL, SURE
from tests.invented import labelled, marked

STORY = labelled(
    title="МИД Турции осудил Норвегию",
    text="<p>Премьер Норвегии Ингрид Холм ответила.</p> Она резко&nbsp;раскритиковала турецкие власти. «Это ложь».",
    labels="""A = МИД Турции
    B = Норвегию
    C = Ингрид Холм
    D = Турции | турецкие
    0 A/D > B neg criticise name name "осудил"
    1 C/B > A neg criticise pronoun:Она description:власти "раскритиковала"
    2 C > A neg criticise speaker pronoun:Это "ложь" ?
    tone A neg 1""",
)


def test_featurizing_and_scoring_give_a_text_the_same_terms_and_mentions(pipeline):
    [example], [doc] = examples(feature_table("", [STORY], pipeline)), pipeline([STORY.article])
    assert "МИД Турции" in example.terms.words
    assert example.names == [entity.name for entity in doc.entities]
    assert all(np.array_equal(one, other) for one, other in zip(example.terms, doc.terms(), strict=True))


def test_labels_land_on_their_words_and_entities(pipeline):
    [(_, terms, names, labels)] = examples(feature_table("", [STORY], pipeline))
    words = [*terms.words, None]  # ABSENT takes the last.
    said = [
        (
            names[s["subject"]],
            names[s["object"]],
            words[s["cue_start"]],
            words[s["subject_term"]],
            words[s["object_term"]],
            s["status"],
        )
        for s in labels.statements
        if s["status"] != ALTERNATIVE
    ]
    assert ABSENT == -1 and said == [
        ("МИД Турции", "Норвегия", "осудил", "МИД Турции", "Норвегию", SURE),
        ("Ингрид Холм", "МИД Турции", "раскритиковала", "Она", "власти", SURE),
        ("Ингрид Холм", "МИД Турции", "ложь", None, "Это", DOUBTFUL),
    ]
    tones = {names[tone["entity"]]: tone["probabilities"].tolist() for tone in labels.tones}
    assert (tones["МИД Турции"], tones["Ингрид Холм"]) == ([0, 1], [0, 0])


def test_a_corpus_keeps_its_own_names_and_the_others_are_only_masked(pipeline):
    [row] = feature_table(
        "", [marked("1", "[a Норвегия] осудила Данию и {b террористов}. => a-b")], pipeline
    ).to_pylist()
    assert [(m["entity"], m["form"]) for m in row["mentions"]] == [("a", "name"), (None, "name"), ("b", "description")]
    assert row["attitudes"] == [{"subject": "a", "object": "b", "label": "neg"}]
