"""Join names across documents, by rule. A document alone can't know who a bare surname is."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from attitude_core.entities.shortening import person_words, short_forms, shortens
from attitude_core.morphology.known import name_key, names_one_entity

__all__ = ["join_names", "name_key"]

DOMINANT_SHARE = 0.8
# A full name seen once says little about a short form seen a thousand times.
_LEAST_SHARE_OF_SHORT = 0.05
_LEAST_OWNED = 3


def join_names(counts: Mapping[tuple[str, str], int]) -> dict[tuple[str, str], str]:
    """From the documents that hold each (name, type), the names that should be shown as another."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for (name, entity_type), count in sorted(counts.items()):
        spellings[_spelling_key(name)][name] += count
        types[_spelling_key(name)][entity_type] += count
    usual = {key: names.most_common(1)[0][0] for key, names in spellings.items()}
    totals = {usual[key]: names.total() for key, names in spellings.items() if key}
    people = {usual[key] for key, kinds in types.items() if key and kinds.most_common(1)[0][0] == "PER"}

    joined = _join_people({name: totals[name] for name in totals if name in people})
    joined |= _join_short_forms({name: totals[name] for name in totals if name not in people})
    result = {}
    for name, entity_type in counts:
        shown = usual[_spelling_key(name)]
        if (shown := joined.get(shown, shown)) != name:
            result[name, entity_type] = shown
    return result


def _spelling_key(name: str) -> str:
    """Transliterations vary in е and э, and English titles in their article."""
    return name_key(name).removeprefix("the ").replace("э", "е") if not name.isupper() else name_key(name)


def _dominant(options: Mapping[str, int], short_count: int) -> str | None:
    best = max(options, key=options.__getitem__, default=None)
    if best and options[best] >= max(DOMINANT_SHARE * sum(options.values()), _LEAST_SHARE_OF_SHORT * short_count):
        return best
    return None


def _join_people(counts: dict[str, int]) -> dict[str, str]:
    by_surname: dict[str, list[str]] = defaultdict(list)
    for name in counts:
        by_surname[person_words(name)[-1]].append(name)

    joined: dict[str, str] = {}
    for names in by_surname.values():
        # First the full names that differ by a middle name or a particle, so that they count as one.
        by_first_name: dict[str, list[str]] = defaultdict(list)
        for name in names:
            if " " in name and "." not in name:
                by_first_name[person_words(name)[0]].append(name)
        people: Counter[str] = Counter()
        for variants in by_first_name.values():
            usual = max(variants, key=counts.__getitem__)
            longer = [name for name in variants if name != usual and shortens(usual, name)]
            for name in variants:
                same = shortens(name, usual) or longer == [name]
                joined[name] = usual if same else name
                people[joined[name]] += counts[name]
        for name in names:
            if name not in joined:
                fitting = {full: count for full, count in people.items() if shortens(name, full)}
                joined[name] = _dominant(fitting, counts[name]) or name
    return joined


def _join_short_forms(counts: dict[str, int]) -> dict[str, str]:
    longer: dict[str, dict[str, int]] = defaultdict(dict)
    for name, count in counts.items():
        for form in short_forms(name):
            if form in counts and not names_one_entity(form):
                longer[form][name] = count
    joined = {short: full for short, options in longer.items() if (full := _dominant(options, counts[short]))}
    # Every country has a "Минфин", so a bare one takes an owner only on good evidence.
    joined = {
        short: full
        for short, full in joined.items()
        if not full.startswith(f"{short} ") or counts[full] >= max(_LEAST_OWNED, counts[short] / 2)
    }
    return {short: joined.get(full, full) for short, full in joined.items()}
