"""A digest as Markdown, and that as HTML for mail."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote

from markdown_it import MarkdownIt

from attitude_core.digest.news import Change, Counts, News, Pair
from attitude_core.export.selection import Selection, listed
from attitude_core.report.quotes import MAX_SENTENCE_CHARS, clip, stands_for

_SECTIONS: dict[Change, str] = {
    "turn": "Changes of sign",
    "spike": "Spikes",
    "new": "New pairs",
    "usual": "Other pairs in the news",
}
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|#]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
# Mail programs drop style sheets, so each element carries its own.
_STYLES = {
    "<h1>": "font-size:22px",
    "<h2>": "font-size:18px;margin:28px 0 0;border-bottom:1px solid #c5cad3",
    "<h3>": "font-size:15px;margin:18px 0 0",
    "<p>": "margin:4px 0",
    "<blockquote>": "margin:8px 0;padding-left:10px;border-left:3px solid #a9afb8",
}
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Attitudes digest</title></head>
<body style="max-width:720px;margin:16px auto;padding:0 12px;font:14px/1.45 sans-serif;color:#1c2430">
{}</body></html>
"""


def as_markdown(news: News, selection: Selection, notes: Sequence[str]) -> str:
    """`notes` say what was left out. A digest with no news is one line."""
    window, run = news.window, news.window.run
    when = "" if window.since else f"in the last run ({run.started:%Y-%m-%d %H:%M} UTC)" if run else "in the last run"
    scope = ", ".join(filter(None, [when, str(selection)]))
    warnings = [f"{note[0].upper()}{note[1:]}." for note in notes]
    if run and run.status != "ok":
        warnings.append(f"The run's status is “{run.status}”. {' '.join(run.problems)}".strip())
    if run and run.rescored:
        warnings.append(f"The run also rescored {_count(run.rescored, 'document')}, and those count as added.")
    documents = _count(news.sources.total(), "document")
    if not news.totals:
        return _text(" ".join([f"Nothing new {scope}: {documents}, and no new attitude.", *warnings])) + "\n"

    sources = listed([f"{count:,} from {source or 'no source'}" for source, count in news.sources.most_common()])
    if not news.has_past:
        warnings.append("There is nothing earlier to compare with, so every pair is new.")
    if window.is_cut:
        start = f"starts on {window.first_day}" if window.first_day else "has only the latest undated documents"
        warnings.append(f"The past here {start}, and a new pair is one not seen in it. A larger --past goes further.")
    summary = f"News {scope}: {documents} ({sources}) and {_count(news.totals.total(), 'pair')}."
    caution = "Counts are of stories, as a model read them. Read the sentences before you rely on a count."
    blocks = ["# Who is for or against whom", *map(_text, [summary, *warnings, caution])]
    for change in (change for change in _SECTIONS if change in news.pairs):
        pairs, total = news.pairs[change], news.totals[change]
        blocks.append(f"## {_SECTIONS[change]} ({f'{len(pairs)} of ' * (len(pairs) < total)}{total:,})")
        blocks += (block for pair in pairs for block in _pair(pair, change))
    return "\n\n".join(blocks) + "\n"


def as_html(markdown: str) -> str:
    body = MarkdownIt("commonmark", {"html": False}).render(markdown)
    for tag, style in _STYLES.items():
        body = body.replace(tag, f'{tag[:-1]} style="{style}">')
    return _PAGE.format(body)


def _pair(pair: Pair, change: Change) -> Iterator[str]:
    yield f"### {_text(clip(pair.subject))} → {_text(clip(pair.object))}"
    facts = [f"Now {_sides(pair.recent)}."]
    if change != "new":
        facts.append(f"Before: {_sides(pair.past)}.")
    if change == "spike":
        facts.append(f"That is {sum(pair.recent) / pair.expected:,.0f} times its earlier share of all stories.")
    yield " ".join(facts)
    yield from map(_quote, pair.quotes)


def _quote(row: dict[str, Any]) -> str:
    facts = ["For" if row["label"] == "pos" else "Against", row["kind"]]
    facts += [stands_for(row, end) for end in ("subject", "object")]
    facts += [row["date"].date().isoformat() if row["date"] else "no date", row["source"] and clip(row["source"])]
    line = _text(" · ".join(filter(None, [*facts, f"confidence {int(row['confidence'] * 100 + 1e-9)}%"])))
    title = _text(clip(row["title"] or row["url"] or ""))
    if re.match("https?://", row["url"] or "", re.I):
        title = f"[{title}]({quote(row['url'], safe='%/:?#@!$&*+,;=~')})"
    sentence = clip(row["evidence"][0]["text"], MAX_SENTENCE_CHARS) if row["evidence"] else ""
    return f"> {_text(sentence)}\n>\n> {' · '.join(filter(None, [line, title]))}"


def _sides(counts: Counts) -> str:
    return " and ".join(f"{count:,} {word}" for count, word in zip(counts, ("for", "against"), strict=True) if count)


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _text(text: str) -> str:
    """One line, which neither Markdown nor a terminal takes for anything but text."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(re.sub(r"[\0-\x1f\x7f-\x9f]", " ", text).split()))
