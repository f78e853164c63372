"""Which of the records that share a URL or an id are versions of one article."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from itertools import pairwise

from attitude_core.sources.news import identity
from attitude_core.store.signatures import MIN_TEXT_WORDS, SIGNED_CHARS, words
from attitude_core.text.notices import without_notices

# A record is compared with this many documents, the latest under its id. More in one file make it a section's address.
CANDIDATES = 20
MAX_DAYS_APART = 30
_ERROR_PAGE = re.compile(
    r"^\W*(error |ошибка )?[45]0\d\b(?! (?!not|forb|bad|стр|ошиб|дост))|not found|forbidden|access denied|captcha"
    r"|(страниц|материал|стать|публикаци)\w* (не найден|удален|не существует|недоступн)"
    r"|доступ (запрещен|ограничен)\W*$",
    re.I | re.M,
)


@dataclass(eq=False)
class Version:
    """A stored document, or a record that was read. `doc_id` is None for a record that the store has never met."""

    doc_id: str | None
    version: int | None
    title: str = ""
    text: str = ""
    day: date | None = None
    date: datetime | None = None
    files: set[str] = field(default_factory=set)  # those in which this run has read it
    gone: bool = False
    deleted: bool = False

    @cached_property
    def words(self) -> list[bytes]:
        return words(without_notices(self.text[:SIGNED_CHARS])) or words(self.title)

    @cached_property
    def pairs(self) -> set[tuple[bytes, bytes]]:
        return set(pairwise(self.words))

    @cached_property
    def is_error_page(self) -> bool:
        return len(self.text) < 500 and _ERROR_PAGE.search(f"{self.title}\n{self.text}".replace("ё", "е")) is not None


def assign_ids(shared_id: str, versions: Iterable[Version], crowded: bool = False) -> Iterator[tuple[int | None, str]]:
    """The `doc_id` of each version that has none. Stored documents come first, and then records, oldest first."""
    latest: deque[Version] = deque(maxlen=CANDIDATES)
    deleted: dict[date | None, str] = {}
    is_taken = False
    for one in versions:
        if one.doc_id is None:
            same = next((other for other in reversed(latest) if is_same_article(other, one, crowded)), None)
            if same:
                latest.remove(same)
                one.doc_id, one.files = same.doc_id, one.files | same.files
            elif deleted and (one.day in deleted or (shared_id.startswith("url-") and not latest)):
                # Its text is gone, so the day or the page has to do.
                yield one.version, deleted.get(one.day) or next(iter(deleted.values()))
                continue
            one.doc_id = one.doc_id or (identity.further_id(shared_id, one.version or 0) if is_taken else shared_id)
            yield one.version, one.doc_id
        is_taken = True
        if one.deleted:
            deleted[one.day] = one.doc_id
        elif not one.gone:
            latest.append(one)


def is_same_article(old: Version, new: Version, crowded: bool = False) -> bool:
    if old.title == new.title and old.text == new.text:
        return True
    if old.is_error_page != new.is_error_page:
        return False
    shorter, longer = sorted((old, new), key=lambda one: len(one.words))
    if len(shorter.words) >= MIN_TEXT_WORDS:
        if len(old.pairs & new.pairs) >= 0.6 * min(len(old.pairs), len(new.pairs)):
            return True
    elif not crowded and not (old.day and new.day and abs(old.day - new.day).days > MAX_DAYS_APART):
        # The last word of a text that was cut may be half of one.
        is_start = len(shorter.words) > 1 and b" ".join(longer.words).startswith(b" ".join(shorter.words))
        if is_start or len({*old.words} & {*new.words}) >= 0.5 * len({*longer.words}) > 0:
            return True
    # A text that was written anew is known by its title or its moment, but one file's records often share those.
    if crowded or old.files & new.files or old.day is None or old.day != new.day:
        return False
    has_time = old.date is not None and old.date == new.date and not _is_midnight(old.date, old.day)
    return has_time or (bool(old.title.strip()) and words(old.title) == words(new.title))


def _is_midnight(moment: datetime, day: date) -> bool:
    """A date with no time is stored as the midnight of its zone. East of Greenwich, that is the day before in UTC."""
    return moment.minute == moment.second == 0 and (moment.date() < day or moment.hour == 0)
