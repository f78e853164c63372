import gc
import weakref

from attitude_core import garbage


class Ring:
    def __init__(self):
        self.itself = self


def test_a_hidden_cycle_outlives_a_collection_but_not_the_next_search(monkeypatch):
    monkeypatch.setattr(garbage, "SECONDS_BETWEEN_SEARCHES", float("inf"))
    try:
        with garbage.gc_frozen():
            ring = weakref.ref(Ring())
        gc.collect()
        assert gc.isenabled() and ring() is not None

        monkeypatch.setattr(garbage, "SECONDS_BETWEEN_SEARCHES", 0)
        with garbage.gc_frozen():
            pass
        assert ring() is None
    finally:
        gc.unfreeze()
