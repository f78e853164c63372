import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.errors import AttitudesError
from attitude_core.store.views.aliases import read_aliases

WAYS = [
    "Кремль,Россия\nБелый дом,США",
    "alias,name\r\nКремль,Россия\r\n\r\n,\r\nБелый дом,США\r\n".encode("utf-8-sig"),
    "Псевдоним;Имя\r\nКремль;Россия\r\nБелый дом;США\r\n".encode("cp1251"),
    "Кремль\tРоссия\r\nБелый дом\tСША\r\n".encode("utf-16"),
    "Мой список;;\nИмя;Заметка;Синоним\nРоссия;да, всегда;Кремль\nСША;;Белый дом\n",
    '# столицы, и не только\n Кремль , Россия\n"Белый\xa0дом",США,,\n',
    "Кремль,Россия\nБелыи\u0306 дом,США",
    'sep=;\n"Кремль";"Россия"\n"Белый дом";"США"\n',
]


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("aliases") / "aliases.csv"

    def save_and_read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_aliases(path)

    return save_and_read


@pytest.mark.parametrize("content", WAYS, ids=range(len(WAYS)))
def test_as_people_save_it(read, content):
    assert [rule[1:] for rule in read(content).rules.values()] == [("Кремль", "Россия"), ("Белый дом", "США")]


def test_repeats_and_an_empty_file_are_harmless(read):
    assert len(read("Кремль,Россия\nКРЕМЛЬ,РФ\nРоссия,Россия\n").rules) == 1
    assert read("").rules == {}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("alias,name\nКремль,Россия\n\nкремль,Москва", r"two names: line 2 \(Кремль → Россия\) and line 4 "),
        ("РФ,Восток\nРоссия,Север", "two names: line 1 .* and line 2 "),
        ("РФ,Россия\nРоссия,РФ", "two names: line 1 .* and line 2 "),
        ("# круг\nДума,Кремль\nКремль,Россия\nРФ,Кремль", r"circle: line 3 \(.*\), line 4 \(РФ → Кремль\)\."),
        ("name,other\nРоссия,Кремль", "header in line 1"),
        ("Кремль,Россия\nМосква,", "line 2"),
        ("Кремль,Россия\nМосква", "line 2"),
        ("Иран,Восток\nРоссия,Кремль,Москва", "line 2"),
        (b"PK\x03\x04\x14\x00\x00\x00\x08", "Save the sheet as CSV"),
    ],
)
def test_a_fault_names_its_lines(read, content, message):
    with pytest.raises(AttitudesError, match=rf"aliases\.csv .*{message}"):
        read(content)


@given(st.dictionaries(st.sampled_from("абвгд"), st.sampled_from("абвгд")))
def test_a_file_is_refused_exactly_when_it_has_a_circle(read, rules):
    def end(name):
        for _ in range(5):
            name = rules.get(name, name)
        return name

    content = "".join(f"{alias},{name}\n" for alias, name in rules.items())
    if any(rules.get(end(name), end(name)) != end(name) for name in rules):
        with pytest.raises(AttitudesError, match="circle"):
            read(content)
    else:
        aliases = read(content)
        assert all(aliases.chain(name)[-1].name == end(name) for name in rules if rules[name] != name)
