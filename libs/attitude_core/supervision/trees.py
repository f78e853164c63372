"""A title's dependency tree, in which a whole mention is one node."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from pymorphy3.tagset import OpencorporaTag

from attitude_core.entities.identity import Link
from attitude_core.morphology.analyzer import CASES, LONGEST_WORD, lemma, parses
from attitude_core.morphology.nominatives import possible_cases

Arcs = tuple[Sequence[int], Sequence[str]]  # The distance from each token to its head, and their relation.


@dataclass(eq=False)
class Node:
    at: int  # Its first token.
    word: str  # It is in lower case.
    link: Link | None = None
    relation: str = "root"  # As in Universal Dependencies.
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    @property
    def lemma(self) -> str:
        return "" if self.link else lemma(self.word)

    @property
    def tag(self) -> OpencorporaTag:
        return _tags(self.word)[0]

    @property
    def is_verb(self) -> bool:
        return not self.link and self.tag.POS in ("VERB", "INFN", "PRTS", "GRND")

    @property
    def preposition(self) -> str:
        """It may have several words, as "в отношении" has."""
        return " ".join(word.word for case in self.below("case") for word in (case, *case.below("fixed")))

    def below(self, *relations: str) -> list["Node"]:
        return [child for child in self.children if child.relation in relations]

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def can_be(self, *cases: str) -> bool:
        if self.link and self.link.form in ("name", "seat"):
            possible = possible_cases(self.link.text, self.link.entity.type == "PER")
            return any(possible >> CASES.index(case) & 1 for case in cases)
        if self.below("nummod", "nummod:gov") and not {"nomn", "accs"}.isdisjoint(cases):
            return True  # A number puts its noun in the genitive, as in "пять катеров".
        return any(tag.case in cases for tag in _tags(self.word))


def build_tree(
    words: Sequence[str], links: Sequence[Link], parents: Sequence[int], relations: Sequence[str]
) -> list[Node]:
    """Gives each token's node. `parents` are distances, and an arc that would close a cycle is left out."""
    nodes = [Node(at, word.lower()) for at, word in enumerate(words)]
    for link in links:
        first, stop = link.mention[:2]
        nodes[first].link = link
        nodes[first:stop] = [nodes[first]] * (stop - first)
    for at, node in enumerate(nodes):
        parent = nodes[at + parents[at]]
        if not node.parent and node not in (parent, *parent.ancestors()):
            node.parent, node.relation = parent, relations[at]
            parent.children.append(node)
    return nodes


@lru_cache(20_000)
def _tags(word: str) -> list[OpencorporaTag]:
    return [parse.tag for parse in parses(word[:LONGEST_WORD])]
