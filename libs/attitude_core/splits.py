"""RuSentRel's published splits, and the duplicated texts that cross them."""

_FOLDS = {
    "fold1": (2, 4, 5, 7, 8, 15, 16, 18, 19, 20, 24, 32, 35, 39, 40, 44, 48, 50, 57, 59, 64, 67, 68, 75),
    "fold2": (3, 6, 10, 11, 12, 13, 17, 21, 27, 28, 30, 31, 34, 42, 52, 53, 54, 55, 58, 60, 62, 63, 65, 74),
    "fold3": (1, 14, 23, 25, 29, 33, 36, 37, 38, 41, 43, 45, 46, 47, 49, 51, 56, 61, 66, 69, 71, 72, 73),
}
RUSENTREL_DOCUMENTS = sorted(number for fold in _FOLDS.values() for number in fold)
# Each split's held-out documents.
RUSENTREL_SPLITS = {"test": tuple(number for number in RUSENTREL_DOCUMENTS if number >= 46), **_FOLDS}
_TWIN_GAP = 61


def original(number: int) -> int:
    """Documents 62 to 75 repeat the texts of 1 to 14."""
    return number - _TWIN_GAP if number > _TWIN_GAP else number


def training_documents(split: str) -> list[int]:
    """Neither a held-out document nor its twin."""
    held_out = {original(number) for number in RUSENTREL_SPLITS[split]}
    return [number for number in RUSENTREL_DOCUMENTS if original(number) not in held_out]
