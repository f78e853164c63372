"""Whether a capital or a seat of power stands for its country, judged by the words around it."""

from collections.abc import Iterator

from attitude_core.caches import cached
from attitude_core.entities.mentions import Mention
from attitude_core.morphology.analyzer import CASES, GENITIVE
from attitude_core.morphology.countries import seats, states
from attitude_core.morphology.forms import any_form_of, dictionary_forms
from attitude_core.morphology.nominatives import possible_cases
from attitude_core.text.tokens import Tokens

BUILDINGS = frozenset({"Кремль", "Белый дом", "Елисейский дворец", "Даунинг-стрит", "Банковая", "Акорда"})
# What a government has or does, and a city does not: "позиция Москвы", "давление на Тегеран".
_OF_A_STATE = frozenset(
    """
    действие позиция политика решение заявление реакция ответ отказ согласие требование претензия обвинение угроза
    санкция давление влияние вмешательство агрессия провокация попытка стремление намерение желание готовность план
    интерес союзник партнер сторонник противник враг друг сателлит марионетка агент шпион ставленник куратор спонсор
    отношение переговоры диалог контакт сотрудничество соглашение договоренность сделка конфликт спор противостояние
    конфронтация разногласие сближение связь поддержка помощь критика недовольство обеспокоенность озабоченность
    опасение протест призыв предложение инициатива шаг курс подход усилие роль обязательство обещание условие уступка
    ультиматум мнение версия утверждение оценка слово риторика пропаганда сторона адрес представитель посланник посол
    эмиссар контроль зависимость ответственность вина преступление атака удар наступление контрнаступление сила войско
    режим поведение стратегия цель амбиция надежда просьба указка приказ одобрение разрешение участие причастность
    выход членство вступление долг потеря право возможность способность нежелание неспособность мера победа поражение
    польза имени зрение точка уверенность ожидание расчет игра шантаж ложь жест сигнал послание нота демарш запрос
    поставка лояльность доверие недоверие борьба война дружба союз альянс визави коллега внимание шанс общение
    лояльный подконтрольный выгодный рука мотив задача аргумент довод заверение гарантия предупреждение упрек вызов
    признание молчание капитуляция вооружение финансирование кредит актив изоляция сдерживание успех провал ошибка
    """.split()
)
_OF_A_BUILDING = frozenset(
    """
    стена территория здание кабинет лужайка башня окно зал двор сад ограда ворота собор музей дворец вид штурм
    площадь крыло крыша комната реставрация ремонт обстрел защитник казанский новгородский нижегородский тульский
    """.split()
)
# "В Москве считают" has a government for its subject, and "в Москве задержали" has not.
_SAYING = frozenset(
    """
    заявить заявлять считать счесть сочли полагать уверенный убежденный надеяться рассчитывать подчеркнуть подчеркивать
    осудить осуждать пригрозить угрожать отреагировать ответить понимать обвинять раскритиковать критиковать отмечать
    потребовать требовать призвать призывать опасаться отвергнуть отвергать отрицать недовольный обеспокоенный
    настаивать утверждать приветствовать прокомментировать опровергнуть возмутиться пообещать указывать выразить
    признавать подтвердить усомниться исключать исключить расценить расценивать называть отметить допустить
    """.split()
)
# These are done to a town and by a state: "атаковали Тегеран", but "Тегеран атаковал".
_TAKING = frozenset(
    "бомбить обстрелять обстреливать штурмовать атаковать взять захватить освободить окружить покинуть покидать "
    "выбрать увидеть".split()
)
# These go with a town either way.
_OF_A_TOWN = _TAKING | frozenset(
    """
    посетить посещать накрыть затопить засыпать украсить соединить любить оборонять встретить встречать
    занять занимать войти вошел вошла возглавить опередить лидировать праздновать отпраздновать проститься прощаться
    город столица рейс маршрут поезд трасса дорога перелет авиасообщение самолет километр км метр рядом расположить
    недалеко неподалеку вдали сравнение подлет подъезд подступ путь матч клуб рейтинг мэр олимпиада штат страна
    """.split()
)
_OF_PLACE = frozenset("из под около близ до по над через возле вокруг вблизи из-под о об при за".split())
_OF_A_PARTNER = frozenset("с со между против перед у для от".split())
# These happen in the Kremlin as a building.
_HAPPENING = frozenset(
    "пройти проходить состояться начаться завершиться встретиться собраться вручить наградить чествовать обсудить "
    "обсуждать побывать идти продолжаться открыться подписать принимать пригласить приехать прибыть".split()
)
_UNIONS = frozenset({"Запад", "Европа", "Евросоюз", "НАТО", "ООН"})
_OF_AN_AGENT = {1 << CASES.index(case) for case in ("datv", "ablt")}  # "оружие Киеву"
_SINGULAR = ("л", "ла", "ет", "ит")
_LOCATIVE = 1 << CASES.index("loct")
_VERBS = frozenset({"VERB", "INFN", "GRND", "PRTF"})
_OPENING, _CLOSING, _DASHES = frozenset('«"('), frozenset('»")'), frozenset("—–-")
_COMMAS = frozenset({",", "и", "или", "ни"})


def seats_of_power(
    tokens: Tokens, mentions: list[Mention], names: list[str], named: set[str]
) -> Iterator[tuple[int, str]]:
    """The number of each mention that stands for a country, and that country. `named` are the document's entities."""
    parties = {seats().get(name, name) for name in named if name in seats() or name in states() or name in _UNIONS}
    countries = {seat: _country(seat, named, tokens.words) for seat in named & seats().keys()}
    if len(parties) == 1:
        countries.pop("Москва", None)  # news of Russia alone is about Moscow as a town
    for number, name in enumerate(names):
        # A person can share a name with a city, as София does, but not with a building.
        if not (country := countries.get(name)) or (mentions[number].type == "PER" and name not in BUILDINGS):
            continue
        # The members of a list share the words before its first and after its last.
        low = high = number
        while low and _listed(tokens.words, mentions[low - 1], mentions[low]):
            low -= 1
        while high + 1 < len(names) and _listed(tokens.words, mentions[high], mentions[high + 1]):
            high += 1
        if not all(other in seats() or other in states() or other in _UNIONS for other in names[low : high + 1]):
            continue
        first, stop = mentions[low].first, mentions[high].stop
        sentence = tokens.bounds.searchsorted(first, side="right")
        start, end = tokens.bounds[sentence - 1 : sentence + 1].tolist()
        before, after = tokens.words[max(start, first - 4) : first][::-1], tokens.words[stop : min(end, stop + 6)]
        cases = possible_cases(" ".join(tokens.words[first : mentions[low].stop]), False)
        if _acts(before, after, name in BUILDINGS, cases):
            yield number, country


def _listed(words: list[str], one: Mention, other: Mention) -> bool:
    joined = other.first == one.stop + 1 and words[one.stop] in _COMMAS and one.type == other.type == "LOC"
    return joined and (words[one.stop] != "," or not {",", "и"}.isdisjoint(words[other.stop : other.stop + 1]))


def _country(seat: str, named: set[str], words: list[str]) -> str | None:
    if seat == "Брюссель" and "Евросоюз" not in named:
        return next((name for name in ("Бельгия", "НАТО") if name in named and "Европа" not in named), "Евросоюз")
    if seat == "Белый дом" and named.isdisjoint({"США", "Вашингтон"}):
        # Russia's government sits in a White House too.
        return None if any(word.lower().startswith(("правительств", "премьер")) for word in words) else "США"
    return "СССР" if seats()[seat] == "Россия" and "СССР" in named and "Россия" not in named else seats()[seat]


def _acts(before: list[str], after: list[str], building: bool, cases: int) -> bool:
    """`before` is nearest first, and `cases` has a bit for each case that the name can be in."""
    previous, earlier = (word.lower() for word in [*before, "", ""][:2])
    following = after[0] if after else ""
    if previous.startswith("официальн"):
        return True
    if (previous in _OPENING and following in _CLOSING) or (following in _DASHES and "".join(after[1:2]).istitle()):
        return False  # a club, a cinema or a route
    if previous in ("в", "во"):
        return bool(cases & _LOCATIVE) and (_is_said(after, building) or _is_said([earlier], building))
    if previous in _OF_PLACE or any_form_of(before[: 4 if previous in _OF_A_PARTNER else 2], _OF_A_TOWN):
        return False
    if previous in ("на", "к"):
        governed = any_form_of(before[1:], _OF_A_STATE) or any_form_of(before[1:], _SAYING)
        return governed or (building and previous == "к")
    if previous in _OF_A_PARTNER or any_form_of([previous], _OF_A_STATE):
        return True
    if cases & GENITIVE and _part_of_speech(previous) in ("NOUN", "ADJF"):
        return building and not any_form_of([previous], _OF_A_BUILDING)
    if verb := next((word for word in after if _part_of_speech(word) in ("VERB", "ADJS", "PRTS")), ""):
        return not any_form_of([verb], _OF_A_TOWN) or (any_form_of([verb], _TAKING) and verb.endswith(_SINGULAR))
    return _part_of_speech(previous) in _VERBS or cases in _OF_AN_AGENT


def _is_said(words: list[str], building: bool) -> bool:
    """Whether a verb in the plural comes next, with "they" left out: "в Кремле не исключили"."""
    for word in words:
        forms = dictionary_forms(word.lower())
        if forms and forms[0].part_of_speech in ("VERB", "ADJS", "PRTS"):
            saying = any_form_of([word], _SAYING)
            return forms[0].number == "plur" and (saying or (building and not any_form_of([word], _HAPPENING)))
        if not forms or forms[0].part_of_speech not in ("ADVB", "PRCL", "CONJ"):
            break
    return False


@cached
def _part_of_speech(word: str) -> str:
    forms = dictionary_forms(word.lower())
    return forms[0].part_of_speech if forms else "NOUN" if word[:1].isalpha() else ""
