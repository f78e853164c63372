"""Feature rows as examples to learn from. The work is done on whole columns, since there may be millions of rows."""

from itertools import pairwise, product
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from attitude_core.entities.linking import NAME_FORMS
from attitude_core.features.alignment import given_form
from attitude_core.nn.labels import (
    ABSENT,
    ALTERNATIVE,
    DOUBTFUL,
    STATEMENT,
    SURE,
    TONE,
    UNLABELLED,
    Example,
    Labels,
)
from attitude_core.nn.terms import (
    ARC,
    DESCRIPTION,
    ENTITY_TYPES,
    FORMS,
    MENTION,
    NO_ENTITY,
    Terms,
    country_hash,
    mask_names,
)
from attitude_core.records import KINDS, LABELS
from attitude_core.slovnet.parser import Parser
from attitude_core.text.words import encode

_DOUBTFUL_PROBABILITY = 0.5
_KINDS = list(KINDS)


def examples(rows: pa.Table, names_only: bool = False) -> list[Example]:
    """An example for each document that has a mention, in an order that does not depend on how the rows were stored."""
    if not len(rows):
        return []
    rows = rows.sort_by([("document", "ascending"), ("sentence", "ascending")])
    documents = pc.run_end_encode(rows["document"].combine_chunks())
    terms, names = _terms(rows, np.append(0, documents.run_ends.to_numpy()), names_only)
    labelled = {name: rows[name].to_pylist() for name in ("statements", "attitudes", "sentiments") if _any(rows[name])}
    found, nothing = [], Labels(np.zeros(0, STATEMENT), np.zeros(0, TONE))
    for name, (first, stop) in zip(
        documents.values.to_pylist(), pairwise(terms.document_offsets.tolist()), strict=True
    ):
        own, first_entity = terms.excerpt(first, stop)
        if len(own.mentions):
            own_names = names[first_entity : first_entity + own.entity_offsets[-1]]
            columns = {column: cells[first:stop] for column, cells in labelled.items()}
            found.append(Example(name, own, own_names, _labels(own, own_names, **columns) if columns else nothing))
    return found


def _any(lists: pa.ChunkedArray) -> bool:
    return bool(pc.sum(pc.list_value_length(lists)).as_py())


def _terms(rows: pa.Table, documents: np.ndarray, names_only: bool) -> tuple[Terms, list[str]]:
    """All the documents end to end, and their entities' names."""
    sentences = np.append(0, pc.list_value_length(rows["terms"]).to_numpy().cumsum())
    spelled = pc.list_flatten(rows["terms"]).dictionary_encode().combine_chunks()
    types, of_term = spelled.dictionary.to_pylist(), spelled.indices.to_numpy()
    words, codes = np.array(types, object)[of_term], encode([word.split()[0] for word in types])[of_term]

    stored = pc.list_flatten(rows["mentions"]).combine_chunks()
    of_mention, mentions = pc.list_parent_indices(rows["mentions"]).to_numpy(), np.zeros(len(stored), MENTION)
    mentions["term"] = sentences[of_mention] + stored.field("term").to_numpy()
    mentions["cases"], mentions["genders"] = (stored.field(n).fill_null(0).to_numpy() for n in ("cases", "genders"))
    mentions["type"] = pc.index_in(stored.field("type"), pa.array(ENTITY_TYPES)).to_numpy()
    countries = stored.field("country").fill_null("").dictionary_encode()
    mentions["country"] = np.array(list(map(country_hash, countries.dictionary.to_pylist())), int)[countries.indices]
    forms, arcs = stored.field("form"), np.zeros(len(codes), ARC)
    if rows["parents"].null_count:  # Format 1 has neither forms nor a parse.
        forms = pa.array(map(given_form, words[mentions["term"]], stored.field("type").to_pylist()), pa.string())
        arcs["parent"], arcs["relation"] = Parser().parse_sentences(codes, np.diff(sentences))
    else:
        arcs["parent"], arcs["relation"] = (pc.list_flatten(rows[name]).to_numpy() for name in ("parents", "relations"))
    mentions["form"] = pc.index_in(forms, pa.array(FORMS)).to_numpy()

    # Entities are numbered in the order of their first mentions, as in a Doc.
    entities, named = stored.field("entity").dictionary_encode(), stored.field("entity").is_valid().to_numpy(False)
    owners = documents.searchsorted(of_mention[named], "right") - 1
    keys = pa.array(owners << 32 | entities.indices.drop_null().to_numpy()).dictionary_encode()
    mentions["entity"] = NO_ENTITY
    mentions["entity"][named] = keys.indices.to_numpy()
    names = entities.dictionary.take(keys.dictionary.to_numpy() & 0xFFFFFFFF).to_pylist()
    entity_offsets = (keys.dictionary.to_numpy() >> 32).searchsorted(np.arange(len(documents)))
    if names_only:
        mentions = mentions[np.isin(mentions["form"], [FORMS.index(form) for form in (*NAME_FORMS, DESCRIPTION)])]
    return Terms(
        mask_names(codes, sentences, mentions), arcs, words, mentions, sentences, documents, entity_offsets
    ), names


def _labels(terms: Terms, names: list[str], statements: Any = (), attitudes: Any = (), sentiments: Any = ()) -> Labels:
    """Each of the three has a list of labels, or None, for each sentence."""
    numbers, starts = {name: number for number, name in enumerate(names)}, terms.sentence_offsets.tolist()
    said = []
    for start, cell in zip(starts, statements, strict=False):
        for row in cell or ():
            places = [row[n] + start * (row[n] >= 0) for n in ("cue_start", "cue_stop", "subject_term", "object_term")]
            kind = _KINDS.index(row["kind"]) if row["kind"] else ABSENT
            probability = _DOUBTFUL_PROBABILITY if row["doubtful"] else 1
            # An end whose party we missed has no entity. Such a label teaches nothing, but it counts against recall.
            ends = ([numbers[name] for name in row[end]] or [NO_ENTITY] for end in ("subjects", "objects"))
            for rank, pair in enumerate(product(*ends)):
                status = ALTERNATIVE if rank else DOUBTFUL if row["doubtful"] else SURE
                said.append((*pair, LABELS.index(row["label"]), kind, status, *places, row["attitude"], probability))
    pairs = {(row["subject"], row["object"]): row["label"] for cell in attitudes for row in cell or ()}
    # A collected document has both, and its statements say more.
    for number, ((subject, target), label) in enumerate(() if said else pairs.items()):
        said.append(
            (numbers[subject], numbers[target], LABELS.index(label), ABSENT, SURE, *[UNLABELLED] * 4, number, 1)
        )

    tones: dict[int, tuple[Any, ...]] = {}
    for start, cell in zip(starts, sentiments, strict=False):
        for row in cell or ():
            entity, at = numbers[row["entity"]], terms.mentions["term"]
            if len(mentions := at[(terms.mentions["entity"] == entity) & (at >= start)]):
                sureness, status = (_DOUBTFUL_PROBABILITY, DOUBTFUL) if row["doubtful"] else (1, SURE)
                tones.setdefault(
                    entity, (entity, status, mentions[0], [sureness * (row["label"] == n) for n in LABELS])
                )
    return Labels(np.array(said, STATEMENT), np.array(list(tones.values()), TONE))
