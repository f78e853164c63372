"""Invented news for the store's tests and benchmarks. Nothing in it happened."""

import json
import random
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

SUBJECTS = ("Франция", "Германия", "Турция", "Греция", "Польша", "Индия", "Япония", "Италия", "Испания", "Бразилия")
VERBS = ("осудила", "поддержала", "раскритиковала", "поблагодарила", "упомянула")
WORDS = """
    переговоры торговля поставки граница министр парламент решение заявление встреча договор пошлины энергия порт
    дорога зерно рынок банк кредит бюджет выборы закон суд комиссия доклад проект завод флот связь наука спорт погода
    сегодня вчера снова позднее вместе отдельно быстро открыто весной осенью после около против ради кроме
    """.split()
START = datetime(2020, 1, 1)
REPRINT_EVERY = 50


def article(number: int) -> dict[str, Any]:
    """The same number always gives the same article. One in REPRINT_EVERY has the words of the one before it."""
    rng = random.Random(number - 1 if number % REPRINT_EVERY == REPRINT_EVERY - 1 else number)
    subject, other = rng.sample(SUBJECTS, 2)
    return {
        "url": f"https://news.example/{number}",
        "date": (START + timedelta(minutes=number)).isoformat(),
        "title": f"{subject} {rng.choice(VERBS)} {other[:-1]}ю",
        "text": " ".join(rng.choices(WORDS, k=12)).capitalize() + ".",
    }


def articles(start: int, stop: int) -> Iterator[dict[str, Any]]:
    return map(article, range(start, stop))


def write_news(file: Path, records: Iterable[dict[str, Any] | str], mode: str = "w") -> Path:
    """A string is written as it is, to make a broken line."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open(mode, encoding="utf-8") as lines:
        for record in records:
            print(record if isinstance(record, str) else json.dumps(record, ensure_ascii=False), file=lines)
    return file
