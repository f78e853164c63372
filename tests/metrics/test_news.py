"""On invented news, with results that are written out here."""

from attitude_core.metrics.news import judge_result, scores
from attitude_core.metrics.parties import Parties
from tests.invented import labelled

STORY = labelled(
    "Ингрид Холм из Норвегии осудила Перу. Она помогла Чили. Дания спорит с Перу.",
    """A = Ингрид Холм
    B = Норвегии
    C = Перу
    D = Чили
    E = Дания
    1 A/B > C neg criticise name name "осудила"
    2 A > D pos aid pronoun:Она name "помогла"
    3 E > C neg oppose name name "спорит" ?""",
)


def verdicts(*triples):
    span = {"field": "text", "start": 0, "end": 37, "text": ""}
    names = {name for triple in triples for name in triple[:2]}
    entities = [{"name": name, "type": "PER" if "Холм" in name else "LOC", "mentions": []} for name in names]
    blank = {
        "confidence": 0.9,
        "evidence": [span],
        "kind": "criticise",
        "cue": None,
        "subject_words": None,
        "object_words": None,
    }
    attitudes = [dict(zip(("subject", "object", "label"), triple, strict=True)) | blank for triple in triples]
    return judge_result(STORY, {"entities": entities, "attitudes": attitudes, "sentiments": []})[0]


def test_a_doubtful_label_and_a_second_name_count_neither_way():
    found = verdicts(
        ("Холм", "Перу", "neg"), ("Норвегия", "Перу", "neg"), ("Дания", "Перу", "neg"), ("Перу", "Чили", "pos")
    )
    assert scores(found) == (0.5, 0.5, 2, 2)
    assert [(v.kind_right, v.evidence_right) for v in found if v.right] == [(True, True)]


def test_recall_is_split_by_the_labels_kind_and_way():
    found = verdicts(("Норвегия", "Перу", "neg"))
    assert [scores(found, group=group).recall for group in ("criticise", "aid", "name", "pronoun")] == [1, 0, 1, 0]
    assert scores(found, threshold=0.95).recall == 0


def test_a_surname_fits_its_person_and_a_country_does_not_fit_its_ministry():
    parties = Parties([["Ингрид Холм"], ["МИД Норвегии"]])
    assert (parties.matching(["Холма"], "PER"), parties.matching(["Норвегия"], "LOC")) == ({0}, set())
