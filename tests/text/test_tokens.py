from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attitude_core.records import Article
from attitude_core.text.cleaning import clean
from attitude_core.text.tokens import tokenize, tokenize_all


def sentences(text):
    tokens = tokenize(Article(text=text))
    return [tokens.span(first, stop)["text"] for first, stop in pairwise(tokens.bounds.tolist())]


def words(text):
    return " ".join(tokenize(Article(text=text)).words)


@pytest.mark.parametrize(
    "marked",
    [
        "Дождь кончился. |Вышло солнце! |Надолго ли? |Никто не знает…",
        "Перу ждёт ответа\n|Чили молчит",
        "Перу ждёт ответа\r\n\r\n|Чили молчит",
        "Перу ждёт ответа.|Чили молчит.",
        "Завод открыли в 1998 г. |Его строили пять лет.",
        "Он жил в г. Тула на ул. Мира.",
        "Ген. Петров и проф. Сидоров выступили.",
        "Это стоило 7 млн долл. США и ещё 3 млн руб. на ремонт.",
        "Это стоило 3 млн руб. |Платил город.",
        "Книгу написал А. С. Петров. |Её читают.",
        "Привезли хлеб, соль и т. д. |Всё раздали.",
        "Это столица, т. е. Лима.",
        "Книгу написал Дж. Ветров из респ. Коми.",
        "Он написал об этом в сети X. |Город основал Пётр I. |Ответа нет.",
        "«Кто это?» — спросил он. |«Я». |Дверь открылась.",
        "Об этом пишут Lenta.ru и «Яндекс.Новости».",
        "Он выбрал план Б. |Чили молчит.",
        "В книге «Перу. Итоги года» есть карта. |Он сказал: «Да. |Нет».",
        "Перу ответило Бразилии|Чили ждёт РусГидро",
        "Рост составил 2.5 процента к 13.05.2024 года.",
        "Его обвинили в \nподготовке побега\n прошлым летом.",
        "Совет вчера собрался на заседание и после долгого спора осудил\nЧили за отказ от договора, который стороны "
        "подписали год назад\nпосле переговоров.\n|Ответа нет.",
        "Он ушёл из партии.nn|Она осталась.",
        "<p>Он ушёл</p><p>|Она осталась</p>",
        "он ушел из партии. |она осталась в г. тула.",
    ],
)
def test_sentences_end_at_the_bars(marked):
    expected = [clean(part).text.strip().removesuffix("nn") for part in marked.split("|")]
    assert [clean(sentence).text for sentence in sentences(marked.replace("|", ""))] == expected


@pytest.mark.parametrize(
    "dirty",
    [
        "Норве\u0301гия помогла\u0301 Китаю",
        "Норвéгия помогла Китаю",
        "Нор\u00adве\u200bгия по\u2060могла\u00a0Китаю\ufeff",
        "Hopвeгия пoмoглa Kитaю",
        "🇳🇴Норвегия ❗️помогла👍🏽Китаю",
        "**Норвегия** помогла _Китаю_",
        "НОРВЕГИЯ ПОМОГЛА КИТАЮ",
        "норвегия помогла китаю",
        "Норвегия ПОМОГЛА КИТАЮ",
        "<div class='a'><B>Н</B>орвегия&#32;помогла&amp;nbsp;Ки&shy;таю<!-- Перу --><script>a<b</script></div>",
        "ОСЛО, 3 мар — РИА Новости, Иван Петров. Норвегия помогла Китаю",
        "НЬЮ-ЙОРК /США/, 3 марта. /Корр. ТАСС Иван Петров/. Норвегия помогла Китаю",
        "Нижний Новгород. 3 марта. ИНТЕРФАКС - Норвегия помогла Китаю",
        "ТАСС, 3 марта. Норвегия помогла Китаю",
        "С.-ПЕТЕРБУРГ, 3 мар — РИА Новости. Норвегия помогла Китаю",
        "Осло, 3 марта 2021, 12:30 — REGNUM Норвегия помогла Китаю",
        "ОСЛО, 3 мар — РИА Новости, Анна Гуляй. Норвегия помогла Китаю",
        "ОСЛО. КАЗИНФОРМ - Норвегия помогла Китаю",
        "осло, 3 мар (рейтер) - норвегия помогла китаю",
        '<img alt="Перу > Чили" src="a.png">Норвегия¹ помогла<i class="a> Китаю',
        "&lt;p class=&quot;a&quot;&gt;Норвегия &lt;b&gt;помогла&lt;/b&gt; Китаю&lt;/p&gt;",
        "<![CDATA[Норвегия помогла Китаю",
        "ОСЛО (Рейтер) - Норвегия помогла Китаю",
        "ОСЛО, 3 мар (Рейтер) - Норвегия помогла Китаю",
        "<p><strong>осло, 3 мар&nbsp;&mdash; риа новости.</strong> норвегия помогла китаю</p>",
    ],
)
def test_dirty_text_gives_the_clean_words(dirty):
    assert words(dirty) == "Норвегия помогла Китаю"


@pytest.mark.parametrize(
    "text",
    ["Вчера , 3 марта . Норвегия помогла", "Сегодня , 3 марта — день города .", "Если 2 < 3 и 5 > 4 , AT & T рада"],
)
def test_what_only_resembles_dirt_is_kept(text):
    assert words(text.replace(" ,", ",").replace(" .", ".")) == text


@pytest.mark.parametrize(
    "text",
    [
        "Норвегия помогла Китаю, 3 марта — ТАСС.",
        "Норвегия помогла Китаю. 3 марта Reuters опроверг это.",
        "Норвегия против Китая. 3 марта (вторник) — день суда.",
        "Как сообщил Ветров, 3 марта ТАСС выпустит письмо.",
    ],
)
def test_a_first_sentence_with_a_date_is_no_dateline(text):
    assert " ".join(sentences(text)) == text


def test_short_places_in_capitals_are_no_abbreviations():
    assert words("Послы НАТО и СССР посетили КУБУ и БАКУ") == "Послы НАТО и СССР посетили Кубу и Баку"


def test_case_is_restored_for_quotes_and_the_adjectives_of_places():
    text = 'Из Нижнего Тагила " Заря " едет в Великий Новгород на нижний этаж'
    assert words(text.lower()) == text


def test_decomposed_letters_are_composed():
    assert words("Кита\u0438\u0306 и Пе\u0308тр") == "Китай и Пётр"


def test_case_is_restored_for_phrases_and_abbreviations():
    text = "глава мид рф сергей петров прилетел из саудовской аравии в сша"
    assert words(text) == words(text.upper()) == "Глава МИД РФ Сергей Петров прилетел из Саудовской Аравии в США"


@pytest.mark.parametrize(
    ("text", "russian"),
    [
        ("Норвегия поддержала Apple и The New York Times.", True),
        ("Norway has condemned Peru.", False),
        ("Норвегія засудила Перу за порушення угоди.", False),
        ("Норвегия осъди Перу за нарушаване на договора.", False),
        ("Нарвегія асудзіла Перу.", False),
    ],
)
def test_language(text, russian):
    assert tokenize(Article(text=text)).russian.tolist() == [russian]


WORDS = st.sampled_from(["Перу", "ждёт", "ответа", "Китай", "2024", "Су-24"])
INSIDE = st.sampled_from(["", "\u00ad", "\u200b", "\u0301", "<b>", "&shy;"])
BETWEEN = st.sampled_from([" ", "\u00a0", "&nbsp;", " 😀", "<br>", "\r\n", " <!-- x --> "])


@given(st.lists(st.tuples(WORDS, INSIDE, BETWEEN), min_size=1, max_size=12))
def test_offsets_select_each_word_as_it_was_written(parts):
    written = [word[:1] + noise + word[1:] for word, noise, _ in parts]
    tokens = tokenize(Article(text="".join(word + part[2] for word, part in zip(written, parts, strict=True))))
    assert [word.lower() for word in tokens.words] == [word.lower() for word, _, _ in parts]
    assert [tokens.span(at, at + 1)["text"] for at in range(len(parts))] == written


@given(st.text(st.sampled_from("Аая.n<>&;#1 \n\r\\\u0301\u0306«»-İß") | st.characters(exclude_categories=["Cs"])))
def test_any_text_gives_ordered_offsets_and_whole_sentences(text):
    tokens = tokenize(Article(text=text))
    assert all(0 <= start < end <= len(text) for start, end in zip(tokens.starts, tokens.ends, strict=True))
    assert sorted(tokens.starts) == list(tokens.starts)
    assert (tokens.bounds[0], tokens.bounds[-1]) == (0, len(tokens.words))
    assert all(first < stop for first, stop in pairwise(tokens.bounds))


PIECES = st.sampled_from([*'Перу ЧИЛИ ждёт г млн А і 2019 . . ! « » " — <p> &amp;'.split(), "\n", " ", " ", " "])
FIELDS = st.lists(PIECES, max_size=12).map("".join)


@given(st.lists(st.builds(Article, FIELDS, FIELDS), max_size=5))
def test_an_articles_tokens_do_not_depend_on_its_neighbours(articles):
    def columns(tokens):
        arrays = tokens.codes, tokens.starts, tokens.ends, tokens.bounds, tokens.russian
        return tokens.words, tokens.title_tokens, [array.tolist() for array in arrays]

    assert list(map(columns, tokenize_all(articles))) == [columns(tokenize(article)) for article in articles]
