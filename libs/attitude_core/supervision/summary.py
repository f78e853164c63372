"""The funnel of a `collect` run, and what each rule did, as text."""

from collections import Counter
from collections.abc import Mapping

from attitude_core.supervision.labelling import Rule


def summarize(counted: Mapping[str, int]) -> str:
    counts = Counter(counted)

    def share(name: str) -> str:
        return f"{counts[name] / max(counts['titles'], 1):.1%} of titles"

    reasons = {name.partition(":")[2]: count for name, count in counts.items() if name.startswith("rejected:")}
    rows = [
        ("records read", counts["records"], ""),
        ("  rejected", sum(reasons.values()), ", ".join(f"{name}: {n:,}" for name, n in sorted(reasons.items()))),
        ("  repeats", counts["repeats"], ""),
        ("  with no title", counts["untitled"], ""),
        ("titles", counts["titles"], ""),
        ("  searched for names", counts["passed"], share("passed")),
        ("  with two names", counts["two_names"], ""),
        ("  with an entry joining them", counts["entries"], share("entries")),
        *(
            (f"    {name.replace(':', ' by ')}", count, "")
            for name, count in sorted(counts.items())
            if name.startswith(("stopped:", "turned:"))
        ),
        ("  frame rule fires", counts["frames"], share("frames")),
        ("  pair rule fires", counts["pairs"], f"{share('pairs')}; pairs in the list: {counts['listed']:,}"),
        ("  rules agree", counts["agree"], share("agree")),
        ("    only in passing", counts["in_passing"], ""),
        ("  rules conflict", counts["conflict"], share("conflict")),
        ("titles labelled", counts["labelled"], ""),
        ("  reprints", counts["reprints"], ""),
        ("  undone by the body", counts["undone"], ""),
        ("documents kept", counts["documents"], f"attitudes: {counts['pos']:,} pos, {counts['neg']:,} neg"),
        ("body sentences kept", counts["sentences"], ""),
    ]
    return "\n".join(f"{name:<30} {count:>10,}" + (f"  ({note})" if note else "") for name, count, note in rows)


def why_nothing(counted: Mapping[str, int], rule: Rule) -> str:
    """The step of the funnel at which nothing was left, and the way out."""
    counts = Counter(counted)
    if not counts["titles"]:
        return "No document has a title to read. --title-column names the column."
    if counts["labelled"]:
        return "The bodies bear out none of the labelled titles."
    if not counts["frames"] and rule is not Rule.PAIRS:
        return "The frame rule fires on no title. Give a larger archive, or a list with --pairs and --rule pairs."
    if not counts["listed"]:
        return "No pair is labelled often enough to be listed. Give --pairs, a lower --min-stories or --rule frames."
    return "The pair list bears out no title. Check its names and labels, or use --rule frames."
