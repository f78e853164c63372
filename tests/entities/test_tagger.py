import numpy as np
from navec import Navec
from slovnet import NER

from attitude_core.entities import tagger
from attitude_core.morphology.navec import natasha_file
from attitude_core.records import Article
from attitude_core.slovnet import convolutions as slovnet
from attitude_core.text.tokens import tokenize
from attitude_core.text.words import NER_ARCHIVE

INVENTED = [
    "Министр финансов Иван Ветров встретился в Нижнем Новгороде с главой компании «Речной флот» Гретой Вальцер.",
    "Да",
    "Вчера в городе был дождь, а в Комитете по делам рек и малых прудов ждали аль-Рашида, который так и не приехал.",
    "Газета The Daily Example пишет, что Банк Перу и МВФ обсудят 25 проектов.",
]


def test_tags_equal_slovnets_own_across_block_edges(monkeypatch):
    monkeypatch.setattr(slovnet, "_BLOCK", 7)
    monkeypatch.setenv("ATTITUDES_FLOAT32", "1")
    stock = NER.load(natasha_file(NER_ARCHIVE))
    stock = stock.navec(Navec.load(natasha_file("emb/navec_news_v1_1B_250K_300d_100q.tar"))).infer
    sentences = [tokenize(Article(text=text)) for text in INVENTED]
    expected = np.concatenate([tags for s in sentences for tags in stock.process(stock.encoder([s.words]))])

    codes, lengths = np.concatenate([s.codes for s in sentences]), np.array([len(s.codes) for s in sentences])
    assert tagger.Tagger().tag(codes, lengths).tolist() == expected.tolist()
    assert len(set(expected)) > 5


def test_tags_are_the_same_when_kept_words_are_dropped():
    sentences = [tokenize(Article(text=text)) for text in INVENTED * 2]
    keeping, dropping = (
        [model.tag(s.codes, np.array([len(s.codes)])).tolist() for s in sentences]
        for model in (tagger.Tagger(), tagger.Tagger(kept_words=0))
    )
    assert keeping == dropping
