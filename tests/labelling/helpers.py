"""Invented sentences and simulated labellers."""

import csv
import io
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from attitude_core.labelling import label_studio, toloka
from attitude_core.labelling.items import QUESTIONS, Choice, Item, Target, Vote

# Label Studio 1.23 exported these. The news is invented, and the answers are arbitrary.
FIXTURES = Path(__file__).with_name("format-1")
POS, NEU, NEG, UNSURE, WRONG = Choice
START = datetime(2024, 1, 1, tzinfo=UTC)


def word(number):
    return "".join("абвгдежзик"[int(digit)] for digit in str(number))


def item(number, name="Лугова", source="vestnik", role="task"):
    text = f"{name} сказала {word(number)} про {word(number)}."
    gold = () if role == "task" else (POS,)
    return Item(text, (Target(name, "PER", ((0, len(name)),)),), source, f"article-{number}", role, gold)


def pair(role="task", gold=()):
    targets = Target("Чили", "LOC", ((0, 4),)), Target("Лугова", "PER", ((13, 19),))
    return Item("Чили осудила Лугову в ООН.", targets, "vestnik", "article", role, gold)


def votes(answers, labeller="anna", seconds=8):
    return [
        Vote(asked, labeller, (choice,), START + timedelta(minutes=number), seconds)
        for number, (asked, choice) in enumerate(answers)
    ]


def label_studio_export(items, answer, labellers=(1, 2, 3), seconds=8):
    tasks = json.loads(label_studio.encode_tasks(items))
    for number, (task, asked) in enumerate(zip(tasks, items, strict=True)):
        task["id"] = 100 + number
        task["annotations"] = [
            {
                "completed_by": labeller,
                "lead_time": seconds,
                "created_at": (START + timedelta(minutes=number)).isoformat(),
                "result": [
                    {"from_name": name, "value": {"choices": [choice]}}
                    for name, choice in zip(QUESTIONS[asked.kind], answer(asked), strict=True)
                ],
            }
            for labeller in labellers
        ]
    return tasks


def toloka_results(items, answer, labellers=("a", "b", "c"), seconds=60):
    rows = list(csv.DictReader(io.StringIO(toloka.encode_tasks(items)), delimiter="\t"))
    return [
        row
        | {f"OUTPUT:{name}": choice for name, choice in zip(QUESTIONS[asked.kind], answer(asked), strict=True)}
        | {
            "ASSIGNMENT:assignment_id": f"{labeller}-{number // 10}",
            "ASSIGNMENT:worker_id": labeller,
            "ASSIGNMENT:status": "APPROVED",
            "ASSIGNMENT:started": (START + timedelta(hours=number // 10)).isoformat(),
            "ASSIGNMENT:submitted": (START + timedelta(hours=number // 10, seconds=seconds)).isoformat(),
        }
        for labeller in labellers
        for number, (row, asked) in enumerate(zip(rows, items, strict=True))
    ]


def save(path, rows, encoding="utf-8", delimiter="\t"):
    with path.open("w", encoding=encoding, newline="") as file:
        if path.suffix == ".json":
            json.dump(rows, file, ensure_ascii=False)
        else:
            writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(rows)
    return path


def varied(asked):
    """The right answer to a control, and otherwise one that makes no long runs."""
    return asked.gold or tuple((POS, NEU, NEG)[(int(asked.id, 16) + n) % 3] for n in range(len(asked.targets)))
