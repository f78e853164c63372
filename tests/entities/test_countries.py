"""All the news here is invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.entities.linking import NAME_FORMS, link
from attitude_core.entities.tagger import Tagger
from attitude_core.morphology.countries import countries, national_word
from attitude_core.morphology.known import known_name
from attitude_core.records import Article
from attitude_core.text.tokens import tokenize


@pytest.fixture(scope="module")
def links():
    tagger = Tagger()

    def found(text):
        tokens = tokenize(Article(text=text))
        return link(tokens, tagger.mentions([tokens])[0])

    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Турецкие власти ввели антиперуанские пошлины.", [("Турция", "adjective"), ("Перу", "anti")]),
        ("Американцы поддержали прозападных политиков.", [("США", "demonym"), ("Запад", "pro")]),
        ("Спорили немцы, чилиец и россиянка.", [("Германия", "demonym"), ("Чили", "demonym"), ("Россия", "demonym")]),
        ("Начались российско-ганские учения.", [("Гана", "adjective")]),
        ("Россиянин Петров выиграл.", [("Россия", "demonym")]),
        ("Он осудил киевский режим, но не киевский торт.", [("Украина", "adjective")]),
        ("Он пишет на русском и английском языках, а говорит на польском.", []),
        ("Он любит шведский стол, читает «Российскую газету» и живёт на западном берегу.", []),
        ("Москва осудила Вашингтон.", [("Россия", "seat"), ("США", "seat")]),
        ("В Белом доме пригрозили Кремлю.", [("США", "seat"), ("Россия", "seat")]),
        ("В Лиме пригрозили Кремлю новыми пошлинами.", [("Перу", "seat"), ("Россия", "seat")]),
        ("Осло отверг позицию Анкары и Тегерана.", [("Норвегия", "seat"), ("Турция", "seat"), ("Иран", "seat")]),
        ("В Лиме считают, что переговоры с Гаваной нужны.", [("Перу", "seat"), ("Куба", "seat")]),
        ("Перу осудило Чили на встрече в Москве.", []),
        ("Лима атаковала Чили. Дроны атаковали Сантьяго.", [("Перу", "seat")]),
        ("Мэр Парижа посетил Берлин и улетел из Рима.", []),
        ("Клуб «Москва» обыграл «Париж» в Италии.", []),
        ("Москва потратит миллиард на парки.", []),
        ("В Кремле прошли переговоры с Перу.", []),
    ],
)
def test_words_that_stand_for_a_country(links, text, expected):
    assert [(found.entity.name, found.form) for found in links(text) if found.form != "name"] == expected


@pytest.mark.parametrize(
    ("text", "name", "country"),
    [
        ("Перу ждёт ответа.", "Перу", "Перу"),
        ("Евросоюз ждёт ответа.", "Евросоюз", None),
        ("В Госдепе ждут ответа.", "Госдепартамент США", "США"),
        ("Польский МИД ждёт ответа. В МИД молчат.", "МИД Польши", "Польша"),
        ("В Польше прошли выборы. Минобороны закупит танки для Польши.", "Минобороны Польши", "Польша"),
        ("Минобороны закупит танки для России.", "Минобороны России", "Россия"),
        ("МИД выразил протест Польше.", "МИД", None),
        ("Выступил президент Франции Жан Мартен.", "Жан Мартен", "Франция"),
        ("Выступил глава норвежского МИД Курт Вальцер.", "Курт Вальцер", "Норвегия"),
        ("Выступил посол Перу в Чили Курт Вальцер.", "Курт Вальцер", "Перу"),
        ("Выступил глава минфина Чили Курт Вальцер.", "Курт Вальцер", "Чили"),
        ("Выступил пресс-секретарь Кремля Иван Ветров.", "Иван Ветров", "Россия"),
        ("Ингрид Холм, министр обороны Норвегии, выступила.", "Ингрид Холм", "Норвегия"),
        ("Выступил бывший президент Франции Жан Мартен.", "Жан Мартен", None),
        ("Выступил лидер польской оппозиции Иван Ветров.", "Иван Ветров", None),
        ("Выступил глава турецкой компании Курт Вальцер.", "Курт Вальцер", None),
        ("Выступила дочь президента Перу Ольга Ветрова.", "Ольга Ветрова", None),
        ("Выступил гражданин Перу Курт Вальцер.", "Курт Вальцер", None),
    ],
)
def test_the_country_is_the_one_that_the_text_shows(links, text, name, country):
    assert {found.entity.name: found.entity.country for found in links(text)}[name] == country


def test_countries_are_listed_under_their_usual_names_and_share_no_adjective():
    for country in countries():
        assert known_name(country.name) == country.name
        assert not country.adjectives or country.name in {national_word(word).country for word in country.adjectives}


PIECES = """
    Москва Кремля в и , . « » ( ) – Польский МИД турецкие президент Перу Олег Мария Лапины Тверской Курской областях
    Улан Удэ Lenta.ru ВС осудила Ветровой Ольги Ильиничны
    """.split()


@given(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join))
def test_links_are_in_order_and_a_name_is_one_entity(links, text):
    found, end = links(text), 0
    for (first, stop, _), _, _, form in found:
        assert end <= first < stop and (form in NAME_FORMS or stop == first + 1)
        end = stop
    assert len({x.entity for x in found}) == len({x.entity.name for x in found})
