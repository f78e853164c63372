"""Who acts and who is acted on at each entry of a title, read from its dependency tree."""

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations, product
from typing import NamedTuple

from attitude_core.entities.identity import Link
from attitude_core.sources.corpora.rusentiframes import Frame
from attitude_core.supervision import wording
from attitude_core.supervision.trees import Node
from attitude_core.text.frames import Entry

_NAMING = ("appos", "flat:name", "flat:foreign", "flat")
_Belongs = Callable[[Node], bool]  # Whether a noun stands for its owner as a target.


class Claim(NamedTuple):
    subject: Link
    object: Link
    entry: Entry[Frame]
    verbs: list[Node]  # The entry's own word, and then each verb through which it gets its subject.
    title: Sequence[Node]
    turned_by: str | None = None  # Why the subject comes after the object.

    @property
    def lemmas(self) -> set[str]:
        return {node.lemma for node in self.title[self.entry.first : self.entry.stop]}

    @property
    def in_passing(self) -> bool:
        """Whether a noun gives both ends, with no verb to state the deed."""
        return not self.verbs[-1].is_verb


def claims(title: Sequence[Node], entry: Entry[Frame]) -> Iterator[Claim]:
    own = title[entry.first : entry.stop]
    if any(node.link for node in own):  # "Совет Европы" and "Минобороны" are only names.
        return
    head, lemmas = own[0], {node.lemma for node in own}
    kind = wording.FRAME_KINDS.get(entry.value.id) or wording.WORD_KINDS.get(head.lemma)
    owned = _belongings(kind, lemmas)
    actors = [] if head.is_verb else _owners(head, lemmas)
    verbs = [head] if actors else _governing_verbs(head)
    top = verbs[-1]
    passive = {"PRTS", "pssv"} in top.tag and top.word not in wording.INTENDING
    if passive or top.lemma in wording.UNDERGOING:
        agents = [node for verb in dict.fromkeys([*own, top]) for node in verb.children if _is_agent(node, passive)]
        actors, targets = _parties(agents), _parties(top.below("nsubj:pass", "nsubj"), owned)
        turned_by = "passive"
    else:
        actors = actors or (_parties(_subjects(top, kind)) if top.is_verb or top.word in wording.INTENDING else [])
        targets, turned_by = _parties(_targets(own, verbs, lemmas), owned), "object-first"
    mutual = lemmas & wording.MUTUAL and all(node.word != "против" for node in title)
    pairs = list(product(actors, targets))
    if mutual:
        pairs = [*pairs, *product(targets, actors)] or list(permutations(actors, 2))
    for subject, target in pairs:
        turned = not mutual and subject.mention.first > target.mention.first
        yield Claim(subject, target, entry, verbs, title, turned_by if turned else None)


def _belongings(kind: str | None, lemmas: set[str]) -> _Belongs | None:
    """To strike a party's things or to condemn its conduct is to be against it. To arrest its people is not."""
    if lemmas & {"арестовать", "арест"}:
        return lambda node: node.lemma in wording.PROPERTY
    if kind in ("prosecute", "cooperate") or not wording.PERSONAL.isdisjoint(lemmas):
        return None
    if kind in ("attack", "sanction", "aid"):
        return lambda node: _is_conduct(node) or ({"NOUN", "inan"} in node.tag and node.lemma not in wording.HARMS)
    return _is_conduct


def _is_conduct(node: Node) -> bool:
    return node.lemma in wording.CONDUCT or node.lemma in wording.MEMBERS


def _governing_verbs(head: Node) -> list[Node]:
    """In "решила ввести санкции" the subject of "санкции" is that of "решила"."""
    verbs = [head]
    for parent in head.ancestors():
        last = verbs[-1]
        if last.is_verb:
            shares = last.relation in ("xcomp", "conj") or (last.tag.POS == "INFN" and last.relation in ("nmod", "acl"))
            # In "заявила, что поддержит" the subject is left out, and in "заявила, что поддержали" it is unnamed.
            if last.relation == "ccomp" and parent.lemma in wording.SAYING:
                shares = "sing" in last.tag and "sing" in parent.tag
            if not shares or last.below("nsubj", "nsubj:pass"):
                break
        elif not _is_object(last, parent):
            break
        verbs.append(parent)
    return verbs


def _is_object(noun: Node, parent: Node) -> bool:
    """The sanctions in "пакет санкций" belong to the verb above "пакет". The help in "при помощи" belongs to none."""
    measured = noun.relation == "nmod" and parent.lemma in wording.AUXILIARIES
    return (measured or noun.relation in ("obj", "obl", "iobj")) and noun.preposition in ("", "о", "об", "с", "на", "к")


def _subjects(verb: Node, kind: str | None) -> list[Node]:
    if verb.relation == "acl:relcl" and verb.parent and any(node.lemma == "который" for node in verb.below("nsubj")):
        return [verb.parent]
    # Where the parser has made a name just before the verb its object, the name's case and number still show.
    named = [node for node in verb.below("obj", "iobj", "obl", "nsubj:pass") if node.link and node.at < verb.at]
    if subjects := [node for node in verb.below("nsubj") or named if _agrees(node, verb)]:
        return [node for node in subjects if node.at < verb.at][-1:] or subjects[-1:]
    # "В Кремле осудили" and "В МИД осудили" name who acts, and "В Женеве осудили" does not.
    bodies = [node for node in verb.below("obl") if node.preposition in ("в", "во") and node.at < verb.at]
    return [node for node in bodies if "plur" in verb.tag and _is_body(node, kind)]


def _agrees(node: Node, verb: Node) -> bool:
    """Whether the node can be the verb's subject."""
    if node.preposition or not node.can_be("nomn"):
        return False
    if "plur" not in verb.tag:
        return node.relation == "nsubj" or (verb.tag.POS == "VERB" and "neut" not in verb.tag)
    several = node.below("conj") or any(child.preposition in ("с", "со") for child in node.children)
    return node.relation == "nsubj" and bool(several or not node.link or _is_plural(node))


def _is_plural(node: Node) -> bool:
    return "plur" in node.tag or bool(node.link and node.link.entity.type == "ORG")


def _is_body(node: Node, kind: str | None) -> bool:
    if _last_word(node) in wording.CHAMBERS:
        return False
    if node.link:
        name, entity_type, country = node.link.entity
        return entity_type == "ORG" or node.link.form == "seat" or (name == country and kind == "sanction")
    return node.lemma in wording.REPRESENTATIVES


def _last_word(node: Node) -> str:
    return node.link.entity.name.lower().rpartition(" ")[2] if node.link else node.lemma


def _is_agent(node: Node, passive: bool) -> bool:
    if passive:
        return node.relation in ("obl:agent", "obl") and not node.preposition and node.can_be("ablt")
    return node.preposition in ("со стороны", "от")


def _owners(noun: Node, lemmas: set[str]) -> list[Link]:
    """A noun's own subject, as in "удар Израиля по Сирии" and "американские санкции против Ирана"."""
    if wording.DEEDS.isdisjoint(lemmas) or _is_addressed(noun):
        return []
    owners = [n for n in noun.below("nmod", "amod") if n.link and n.link.form != "anti"]
    return _parties([n for n in owners if n.preposition in ("между", "со стороны") or _is_possessor(n)])


def _is_addressed(noun: Node) -> bool:
    """The name in "объявила войну Сербии" is a dative, whichever word the parser has hung it on."""
    return noun.relation == "obj" and noun.parent is not None and noun.parent.lemma in wording.ADDRESSING


def _targets(own: Sequence[Node], verbs: Sequence[Node], lemmas: set[str]) -> list[Node]:
    """The parser hangs "против Ирана" on either word of "ввела санкции", so both are searched."""
    acts, found = own[0].is_verb, []
    for head in dict.fromkeys([*own, *verbs[: 1 if acts else 3]]):
        for node in (*head.children, *_strays(head)):
            if node.word == "адрес":
                found += node.below("nmod")
            elif node.link and node.link.form == "anti" and head in own:
                found.append(node)
            elif node in own or node in verbs or not _may_be_target(node):
                continue
            elif preposition := node.preposition or (own[-1].word if own[-1].tag.POS == "PREP" else ""):
                takers = wording.GOVERNMENT.get(preposition, frozenset())
                found += [node] if takers is None or takers & lemmas else []
            elif node.can_be(*_bare_cases(head, own, lemmas)):
                found.append(node)
    return found


def _may_be_target(node: Node) -> bool:
    """The parser also takes a target for a second subject, or for the name of the noun before it."""
    if node.parent and node.link and node.at > node.parent.at:
        if node.relation == "nsubj":
            return any(first.at < node.parent.at for first in node.parent.below("nsubj"))
        if node.relation in _NAMING:
            return True
    return node.relation in ("obj", "iobj", "obl", "nmod", "xcomp")


def _strays(verb: Node) -> Iterator[Node]:
    """In "поздравил с юбилеем Кипр" and "ударил ракетой по Кипру" the parser may hang the target on the noun."""
    for noun in verb.below("obl", "obj", "iobj", "nmod"):
        yield from noun.below("iobj")
        for node in noun.below("nmod"):
            if node.preposition in ("с", "со"):
                if noun.preposition in ("о", "об") or (verb.is_verb and not noun.preposition):
                    yield node
            elif node.preposition:
                if node.preposition == ("по" if noun.can_be("ablt") else "для") and not noun.preposition:
                    yield node
            elif verb.lemma == "поздравить" and noun.preposition and not verb.below("obj"):
                yield from (own for own in (node, *node.below("nmod")) if own.link or "anim" in own.tag)
            elif node.link and noun.relation == "obl" and not node.can_be("gent"):
                yield node


def _bare_cases(head: Node, own: Sequence[Node], lemmas: set[str]) -> tuple[str, ...]:
    """The cases of a target that has no preposition."""
    if head is own[0] and head.is_verb and own[-1].lemma in wording.TRANSITIVE:
        return ("accs",)
    if head.lemma in wording.INSTRUMENTAL:
        return ("ablt",)
    if lemmas & wording.DEMANDING:
        return ()
    if lemmas & wording.DATIVE or head.lemma in wording.ADDRESSING or _is_addressed(head):
        return ("datv",)
    if head.is_verb:
        return ("accs",) if head in own and "tran" in head.tag and len(own) == 1 else ()
    return ("gent",) if head in own and head.lemma in wording.OF_THE_TARGET else ()


def _is_possessor(node: Node) -> bool:
    if node.link and node.link.form not in ("name", "seat"):
        return node.link.form == "adjective"
    return node.relation == "nmod" and not node.preposition and node.can_be("gent")


def _parties(nodes: Sequence[Node], owned: _Belongs | None = None, depth: int = 0) -> list[Link]:
    """The names that the nodes, and those joined to them by "и", stand for."""
    joined = [own for node in nodes for own in (node, *(n for n in node.below("conj") if _is_joined(n, node)))]
    return [link for node in joined for link in _party(node, owned, depth)]


def _is_joined(node: Node, first: Node) -> bool:
    alike = any(node.can_be(case) and first.can_be(case) for case in ("nomn", "gent", "datv", "accs", "ablt", "loct"))
    return alike and node.preposition in ("", first.preposition)


def _party(node: Node, owned: _Belongs | None, depth: int) -> list[Link]:
    """The party of "министр Иванова" is Иванова, and that of "власти Франции" or "французские власти" is Франция."""
    if node.link:
        if _last_word(node) in wording.FACILITIES or node.link.entity.name.lower() in wording.NO_NAMES:
            return []
        people = [n.link for n in node.below(*_NAMING) if n.link and n.link.entity.type == "PER"]
        return people[:1] or ([node.link] if node.link.form != "demonym" else [])
    owners = [child for child in node.below("nmod", "amod") if _is_possessor(child)]
    is_title = "anim" in node.tag and node.lemma not in wording.RELATED
    titles = (node, *owners) if is_title or (owned and owned(node)) else (node,)
    named = [n for title in titles for n in title.below(*_NAMING) if n.link and n.link.entity.type == "PER"]
    named += [n for n in owners if n.link and _is_own_name(n.link, node)]
    if named:
        return _parties(named[:1])
    named = [n for n in node.below(*_NAMING) if n.link and (owned or n.link.entity.type == "ORG")]
    if named and node.lemma not in wording.FACILITIES | wording.WEAPONS:
        return _parties(named[:1])
    stands_for = node.lemma in wording.REPRESENTATIVES or (owned and owned(node))
    if (
        not stands_for
        or _is_one_member(node)
        or depth > 2
        or any(child.lemma in wording.FORMER for child in node.children)
    ):
        return []
    # "Министр обороны Греции" has a word between the office and its country.
    owners += [n for own in owners if own.lemma in wording.PORTFOLIOS for n in own.children if _is_possessor(n)]
    # In "польский дрон ВСУ" and "немецкий танк" the adjective is no owner.
    has_owner = any(own.link and own.relation == "nmod" for own in owners)
    if owned and (node.lemma in wording.WEAPONS | wording.GROUPS or has_owner):
        owners = [own for own in owners if own.relation != "amod"]
    found = _parties(owners, owned, depth + 1)
    # A town's court or prosecutor does not act for the town.
    return [link for link in found if node.lemma not in ("суд", "прокуратура") or _is_country(link)]


def _is_country(link: Link) -> bool:
    return link.entity.name == link.entity.country


def _is_own_name(link: Link, noun: Node) -> bool:
    """The parser hangs the name in "телекомпания НТВ" and "против актера Иванова" as it would an owner."""
    if noun.lemma in wording.SORTS:
        return link.entity.type == "ORG"
    return link.entity.type == "PER" and noun.lemma in wording.OCCUPATIONS


def _is_one_member(node: Node) -> bool:
    """A member of an embassy does stand for its country."""
    several = "plur" in node.tag or node.below("nummod", "nummod:gov")
    return node.lemma in wording.RANK_AND_FILE and not several and all(n.lemma != "посольство" for n in node.children)
