import pytest

from attitude_core.splits import RUSENTREL_SPLITS, training_documents


@pytest.mark.parametrize("split", RUSENTREL_SPLITS)
def test_training_has_no_held_out_document_and_no_twin_of_one(split):
    forbidden = {number + shift for number in RUSENTREL_SPLITS[split] for shift in (-61, 0, 61)}
    assert len(training_documents(split)) > 25
    assert forbidden.isdisjoint(training_documents(split))
