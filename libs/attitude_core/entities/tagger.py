"""Finds mentions with slovnet's NER weights, in many sentences at once."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from attitude_core.arrays import distinct
from attitude_core.entities.mentions import Mention, repair
from attitude_core.morphology.word_cache import KEPT_WORDS
from attitude_core.records import EntityType
from attitude_core.slovnet.convolutions import GAP, Archive, EncodedText, SlovnetEncoder, lay_out
from attitude_core.text.tokens import Tokens
from attitude_core.text.words import NER_ARCHIVE, encode, may_hold_a_capital

# A token is plainly outside any name if O leads every other tag by this much. The CRF favours going on with a name.
_SAFE_LEADS = {"B": 4.0, "I": 6.0}
# Half of all sentences open with one of these, and there its capital is no sign of a name.
_OPENERS = """
    в во на по с со к у о об от до из за при для после через кроме несмотря благодаря согласно среди без между
    и а но однако если когда что как хотя так также поэтому потому чтобы пока даже не ни только лишь именно
    он она они оно мы я вы его ее их нам это этот эта эти этого то тот тем там тут здесь такой такая такие таким
    все сам сама кто ранее позже позднее теперь сейчас сегодня вчера тогда затем потом уже еще более впрочем
    конечно например напомним отметим отмечается правда ведь вот кстати накануне вместе помимо многие некоторые
    """.split()


class Tagger:
    def __init__(self, kept_words: int = KEPT_WORDS) -> None:
        archive = Archive(NER_ARCHIVE)
        self._network = SlovnetEncoder(archive, *archive.linear(archive.scheme["head"]["proj"]), kept_words)
        self._tags = archive.vocabulary("tag")
        self._transitions = archive.weight(archive.scheme["head"]["crf"]["transitions"])
        self._outside = self._tags.index("O")
        self._leads = np.array([_SAFE_LEADS.get(tag[0], 0) for tag in self._tags], np.float32)
        self._openers = encode([word.capitalize() for word in _OPENERS])

    def mentions(self, documents: Sequence[Tokens]) -> list[list[Mention]]:
        """Each document's mentions in text order. Sentences that are not Russian have none."""
        codes = np.concatenate([document.codes for document in documents])
        lengths = np.concatenate([np.diff(document.bounds) for document in documents])
        russian = np.concatenate([document.russian for document in documents])
        positions = np.flatnonzero(np.repeat(russian, lengths))
        found: list[list[Mention]] = [[] for _ in documents]
        if len(positions):
            tags = self.tag(codes[positions], lengths[russian])
            firsts, stops, kinds = self._spans(tags, lengths[russian])
            offsets = np.cumsum([0] + [len(document.codes) for document in documents])
            owners = np.searchsorted(offsets, positions[firsts], side="right") - 1
            starts = positions[firsts] - offsets[owners]
            for owner, first, size, kind in zip(
                *(a.tolist() for a in (owners, starts, stops - firsts, kinds)), strict=True
            ):
                found[owner].append(Mention(first, first + size, cast(EntityType, self._tags[kind][2:])))
        return [repair(document, mentions) for document, mentions in zip(documents, found, strict=True)]

    def tag(self, codes: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The best tag of each token, for sentences laid end to end.

        A name has a capital. So the network reads each capital, and then outwards until it is plainly outside any name.
        Most tokens are never reached, and get the tag O.
        """
        layout, slots = lay_out(codes, lengths)
        reading, unread = EncodedText(self._network, layout), layout != GAP
        capitals = slots[may_hold_a_capital(codes)]
        capitals = capitals[unread[capitals - 1] | ~np.isin(layout[capitals], self._openers, kind="sort")]
        # A capital in mid-sentence is nearly always a name, so its neighbours need not wait for the next round.
        wanted = distinct(np.append(capitals, _around(capitals[unread[capitals - 1]], 1, unread)))
        places, scores = [], []
        while len(wanted):
            unread[wanted] = False
            places.append(wanted)
            scores.append(reading.outputs(wanted))
            by_tag = scores[-1].T.copy()
            doubtful = wanted[(by_tag + self._leads[:, None] > by_tag[self._outside]).any(axis=0)]
            wanted = distinct(_around(doubtful, 2 ** max(len(places) - 2, 0), unread))
        tags = np.full(len(layout), self._outside)
        if places:
            read = np.concatenate(places)
            order = read.argsort(kind="stable")
            tags[read[order]] = self._decode(layout, read[order], np.concatenate(scores)[order])
        return tags[slots]

    def _decode(self, layout: np.ndarray, read: np.ndarray, emissions: np.ndarray) -> np.ndarray:
        """Each run of slots that were read lies between two tags O, or the ends of its sentence."""
        firsts = np.flatnonzero(np.diff(read, prepend=-1) > 1)
        lengths = np.diff(firsts, append=len(read))
        lasts = firsts + lengths - 1
        emissions[firsts[layout[read[firsts] - 1] != GAP]] += self._transitions[self._outside]
        emissions[lasts[layout[read[lasts] + 1] != GAP]] += self._transitions[:, self._outside]
        return _viterbi(emissions, lengths, self._transitions)

    def _spans(self, tags: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """First tokens, stops and tags of the named spans."""
        kinds = np.array([self._tags.index(f"B{tag[1:]}") if tag[0] in "BI" else 0 for tag in self._tags])[tags]
        continues = np.zeros(len(tags) + 1, bool)
        continues[1:-1] = (kinds[1:] == kinds[:-1]) & (kinds[1:] != tags[1:])
        continues[lengths.cumsum()] = False
        firsts = np.flatnonzero((kinds > 0) & ~continues[:-1])
        return firsts, np.flatnonzero((kinds > 0) & ~continues[1:]) + 1, kinds[firsts]


def _around(slots: np.ndarray, reach: int, unread: np.ndarray) -> np.ndarray:
    """The unread slots within `reach` of `slots`, up to the first that is read or a gap."""
    found = []
    for step in (-1, 1):
        edge = slots
        for _ in range(reach):
            edge = edge[unread[edge + step]] + step
            found.append(edge)
    return np.concatenate(found)


def _viterbi(emissions: np.ndarray, lengths: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Decode all sentences in step, longest first, so that the live ones are always a prefix."""
    order = np.argsort(-lengths, kind="stable")
    firsts = (lengths.cumsum() - lengths)[order]
    live = np.searchsorted(-lengths[order], -np.arange(lengths.max())).tolist()  # sentences longer than each step
    by_tag = np.ascontiguousarray(emissions.T)
    history = [by_tag[:, firsts]]  # each: tags, live sentences
    for step, count in enumerate(live[1:], 1):
        best = (history[-1][:, None, :count] + transitions[:, :, None]).max(axis=0)
        history.append(best + by_tag[:, firsts[:count] + step])

    tags, following = np.empty(len(emissions), np.int64), np.zeros(0, np.int64)
    for step in reversed(range(len(live))):
        scores = history[step]
        scores[:, : len(following)] += transitions[:, following]
        following = scores.argmax(axis=0)
        tags[firsts[: live[step]] + step] = following
    return tags
