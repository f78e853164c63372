import numpy as np
from navec import Navec
from slovnet import Syntax

from attitude_core.morphology.navec import natasha_file
from attitude_core.records import Article
from attitude_core.slovnet.parser import RELATION_COUNT, SYNTAX_ARCHIVE, Parser
from attitude_core.text.tokens import tokenize

INVENTED = [
    "Министр финансов Иван Ветров встретился в Нижнем Новгороде с главой компании «Речной флот» Гретой Вальцер.",
    "Да",
    "Вчера в городе был дождь, а в комитете ждали гостя, который так и не приехал.",
]


def test_arcs_equal_slovnets_own(monkeypatch):
    monkeypatch.setenv("ATTITUDES_FLOAT32", "1")
    stock = Syntax.load(natasha_file(SYNTAX_ARCHIVE))
    stock.navec(Navec.load(natasha_file("emb/navec_news_v1_1B_250K_300d_100q.tar")))
    sentences, parser = [tokenize(Article(text=text)) for text in INVENTED], Parser()
    assert len(parser.relations) == RELATION_COUNT
    for tokens, (parents, relations) in zip(sentences, parser.parse(sentences), strict=True):
        expected = stock(tokens.words).tokens
        assert parents.tolist() == [int(t.head_id) and int(t.head_id) - int(t.id) for t in expected]
        assert [parser.relations[number] for number in relations] == [t.rel for t in expected]


def test_arcs_stay_inside_their_sentence_however_long():
    tokens = tokenize(Article("Шёл дождь", "Гость сказал, что " * 200 + "шёл дождь. Гость ушёл."))
    [parse] = Parser().parse([tokens])
    own = np.arange(len(tokens.words))
    assert parse.parents.any()
    assert (tokens.bounds.searchsorted(own, "right") == tokens.bounds.searchsorted(own + parse.parents, "right")).all()
