"""An invented lexicon in RuSentiFrames' format, and invented news. Nothing in it happened."""

import json

from benchmarks.synthetic import write_news

# The ids are RuSentiFrames' own, since the guards know which of its frames take a side.
ENTRIES = {
    "0_34": ("neg", ["осудить", "осуждать", "критика", "санкция", "обрушиться с критикой"]),
    "0_8": ("pos", ["поддержать", "помочь", "поддержка"]),
    "0_152": ("neg", ["напасть", "нападение"]),
    "0_111": ("pos", ["договориться"]),
    "9_1": ("pos", ["использовать"]),
    "9_2": (None, ["начать"]),
}
BODY = (
    "Встреча прошла в среду. Франция считает, что Турция мешает Греции. Погода была ясной. "
    "Турция отвечать не стала. Ранее Франция и Турция спорили о зерне."
)
NEWS = [
    ("Франция осудила Турцию", BODY),
    ("Франция ввела санкции против Турции", "Пошлины вырастут весной, и рынок уже ждёт этого."),
    ("Турцию осудила Франция", "Заявление вышло вечером после долгого заседания."),
    ("Франция поддержала Турцию", "Речь шла о новой железной дороге к морю."),
    ("Греция поддержала Кипр", "Порт откроют осенью."),
    ("Германия осудила теракт в Женеве", "Следствие продолжается."),
    ("Франция и Турция начали переговоры", "Они продлятся неделю."),
    ("Выпал первый снег", "Дороги расчистят к утру."),
]


def write_lexicon(data):
    frames = {
        frame: {"variants": variants, "frames": {"polarity": [["a0", "a1", sign, 1.0]]} if sign else {}}
        for frame, (sign, variants) in ENTRIES.items()
    }
    (data / "rusentiframes").mkdir(parents=True)
    (data / "rusentiframes" / "collection.json").write_text(json.dumps(frames, ensure_ascii=False), "utf-8")
    return data


def write_archive(file, news=NEWS, more=()):
    records = [
        {"url": f"https://news.example/{number}", "date": f"2024-05-{number + 1:02}", "title": title, "text": text}
        for number, (title, text) in enumerate(news)
    ]
    return write_news(file, [*records, *more])
