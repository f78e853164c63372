import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

NOTEBOOK = Path(__file__).parents[2] / "notebooks" / "explore-a-store.ipynb"


@pytest.mark.parametrize("place", [{"date": datetime(2024, 5, 12, tzinfo=UTC)}, {"date": None, "source": None}])
def test_the_notebook_explores_a_store(publish, document, store, monkeypatch, place):
    def item(doc_id, story, subject, label):
        attitudes = [(subject, "Лесландия", label, 0.9, f"Выдумка {story}")]
        return document(doc_id, [subject, "Лесландия"], attitudes, story=story, **place)

    publish([*(item(str(n), str(n % 2), "Озерия", "neg") for n in range(3)), item("3", "3", "Горния", "pos")])
    monkeypatch.setenv("ATTITUDES_STORE", str(store))
    names = {}
    for cell in json.loads(NOTEBOOK.read_bytes())["cells"]:
        if cell["cell_type"] == "code":
            assert cell["outputs"] == []
            exec("".join(cell["source"]), names)
    assert names["totals"]["stories"].to_dict() == {("Озерия", "Лесландия"): 2, ("Горния", "Лесландия"): 1}
    assert list(names["sentences"]["sentence"]) == ["Выдумка 0", "Выдумка 1"]
    assert names["camps"] == [{"Горния", "Лесландия"}]
