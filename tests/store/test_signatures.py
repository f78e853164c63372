import pytest

from attitude_core.store.signatures import signatures


@pytest.mark.parametrize(
    ("title", "text", "start"),
    [
        ("Заголовок", "Ёж_1 <b>ест</b> &amp; İΣ ½ — 2,5%", "075ef1b3dc8892baa949aa56"),
        ("!", "?", "914f9d898d36b75d5049b4fd"),
        ("Тема", "слово другое " * 20, "4f391338779ac9d55eb5aaaa"),
    ],
)
def test_signatures_are_those_that_format_1_stores(title, text, start):
    found, _, among_others = signatures([(title, text), ("", "Перу"), (title, text)])
    assert among_others == found
    assert len(found) == 128 and found.hex().startswith(start)
