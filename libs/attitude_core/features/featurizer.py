"""Labelled documents to feature rows, through the pipeline that scoring uses."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import pyarrow as pa

from attitude_core.entities.linking import NAME_FORMS
from attitude_core.features.alignment import (
    NewsAlignment,
    as_article,
    cued_statements,
    with_given_mentions,
    with_given_sentences,
)
from attitude_core.features.lexical import lexical_columns
from attitude_core.features.table import SCHEMA
from attitude_core.models.doc import Doc
from attitude_core.models.pipeline import Pipeline, article_batches, tokenized
from attitude_core.nn.terms import DESCRIPTION
from attitude_core.sources.corpora.labelled import LabelledDocument
from attitude_core.sources.corpora.news import LabelledArticle
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.text.frames import Matcher

Row = dict[str, Any]


def feature_table(
    corpus: str,
    documents: Sequence[LabelledDocument | LabelledArticle],
    pipeline: Pipeline,
    frames: Matcher[Frame] | None = None,
) -> pa.Table:
    """A row for each sentence. A document that the pipeline refuses, or that names nobody, has none."""
    articles = [own.article if isinstance(own, LabelledArticle) else as_article(own) for own in documents]
    tables, done = [SCHEMA.empty_table()], 0
    for batch in article_batches(articles):
        docs, given = tokenized(batch), documents[done : (done := done + len(batch))]
        for doc, own in zip(docs, given, strict=True):
            if isinstance(own, LabelledDocument):
                doc.tokens = with_given_sentences(doc.tokens, own)
        rows = [
            row | {"corpus": corpus, "document": own.id, "sentence": number}
            for doc, own in zip(pipeline.annotate(docs), given, strict=True)
            for number, row in enumerate(
                _news_rows(doc, own) if isinstance(own, LabelledArticle) else _marked_rows(doc, own, frames)
            )
        ]
        tables.append(pa.Table.from_pylist(rows, SCHEMA))
    return pa.concat_tables(tables)


def _news_rows(doc: Doc, labelled: LabelledArticle) -> list[Row]:
    rows = _rows(doc)
    if rows and labelled.labels:
        alignment = NewsAlignment(doc, labelled)
        for column, found in (("statements", alignment.statements()), ("sentiments", alignment.tones())):
            for sentence, label in found:
                rows[sentence][column].append(label)
    return rows


def _marked_rows(doc: Doc, document: LabelledDocument, frames: Matcher[Frame] | None) -> list[Row]:
    """The corpus marks its own names, and labels pairs and entities for the whole document."""
    rows = _rows(doc := with_given_mentions(doc, document))
    for sentence, statement in cued_statements(doc, document):
        rows[sentence]["statements"].append(statement)
    for row in rows:
        named = [mention for mention in row["mentions"] if mention["form"] in (*NAME_FORMS, DESCRIPTION)]
        present, words = {mention["entity"] for mention in named}, list(row["terms"])
        for mention in named:
            words[mention["term"]] = ""
        row |= lexical_columns(words, frames)
        row["attitudes"] = [
            {"subject": subject, "object": target, "label": label}
            for (subject, target), label in document.attitudes.items()
            if subject in present and target in present
        ]
        row["sentiments"] = [{"entity": e, "label": label} for e, label in document.sentiments.items() if e in present]
    return rows


def _rows(doc: Doc) -> list[Row]:
    if not doc.links:
        return []
    terms = doc.terms()
    words, parents, relations = terms.words.tolist(), terms.arcs["parent"].tolist(), terms.arcs["relation"].tolist()
    offsets = terms.sentence_offsets.tolist()
    rows: list[Row] = [
        {"terms": words[start:stop], "parents": parents[start:stop], "relations": relations[start:stop]}
        | {name: [] for name in ("mentions", "attitudes", "statements", "sentiments")}
        for start, stop in pairwise(offsets)
    ]
    columns = terms.sentence_of(terms.mentions["term"]).tolist(), terms.mentions[["term", "cases", "genders"]].tolist()
    for link, sentence, (term, cases, genders) in zip(doc.links, *columns, strict=True):
        name, kind, country = link.entity
        place = {"term": term - offsets[sentence], "type": kind, "cases": cases, "entity": name or None}
        rows[sentence]["mentions"].append(place | {"form": link.form, "genders": genders, "country": country})
    return rows
