"""Invented news, saved by other programs."""

import gzip
import io
import json
import lzma
import tarfile
import zipfile
from datetime import UTC, datetime, time

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from attitude_core import limits
from attitude_core.errors import AttitudesError
from attitude_core.sources.news import Document, list_files

ONE, TWO = "Франция осудила Турцию.", "Дания поддержала Исландию."
LINES = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in (ONE, TWO)).encode()
FRAME = pd.DataFrame({"title": ["Спор", None], "text": [ONE, TWO], "date": pd.to_datetime(["2024-05-13 11:30Z"] * 2)})
MOMENT = datetime(2024, 5, 13, 11, 30, tzinfo=UTC)


def shown(records, *names):
    return [tuple(getattr(r, name) for name in names) if isinstance(r, Document) else r.reason for r in records]


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


def tarred(members, mode="w"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return buffer.getvalue()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    book = Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "koi8-r", "mac-cyrillic"])
def test_rare_encodings_are_read_or_rejected_and_never_garbled(read, encoding):
    assert shown(read("a.csv", f"text\n{ONE}\n{TWO}\n".encode(encoding)), "text") == [(ONE,), (TWO,)]
    garbled = f"{ONE} {TWO}".encode(encoding).decode("cp1251", "ignore")
    assert shown(read("a.jsonl", json.dumps({"text": garbled}))) == ["bad encoding"]


@pytest.mark.parametrize("encoding", ["cp1251", "mac-cyrillic", "koi8-r", "cp866", "iso8859-5"])
@pytest.mark.parametrize(
    "headline", ["ЕС предложил помощь", "Девушка спасла кота", "ВЫШЕЛ НОВЫЙ IPAD", "Google продаст завод", "Карни ушёл"]
)
def test_one_headline_is_enough_to_tell_the_encoding(read, encoding, headline):
    assert shown(read("a.txt", headline.encode(encoding)), "text") == [(headline,)]


def test_quotation_marks_do_not_count_against_the_encoding_of_rare_names(read):
    headline = "Зеленский “Кыргызтелеком”"
    assert shown(read("a.txt", headline.encode("cp1251")), "text") == [(headline,)]


@pytest.mark.parametrize("text", ["США ОСУДИЛИ ИРАН ЗА ПУСК РАКЕТЫ", "„Ведомости“ — о сербе Ђорђе", "цб поднял ставку"])
def test_unusual_text_is_not_taken_for_garbled(read, text):
    for encoding in "utf-8", "cp1251":
        assert shown(read("a.txt", text.encode(encoding)), "text") == [(text,)]


@pytest.mark.parametrize("header", ["text,title,date", '\ufeff"Текст","Заголовок","Автор"', "content,headline"])
def test_a_second_header_names_the_rows_below_it(read, header):
    records = read("a.csv", f"title,text,date\nА,{ONE},\n{header}\n{TWO},Б\ntitle,text,date\nВ,{ONE},\n")
    assert shown(records, "title", "text") == [("А", ONE), ("Б", TWO), ("В", ONE)]


@pytest.mark.parametrize("header", ["text;title", "url,text,title"])
def test_a_second_header_of_another_shape_is_named(read, header):
    with pytest.raises(AttitudesError, match="second header in line 3"):
        read("a.csv", f"title,text\nА,{ONE}\n{header}\n")


def test_the_first_header_counts_although_the_second_has_more_known_names(read):
    assert shown(read("a.csv", f"text,rubric\n{ONE},мир\ntitle,text\nБ,{TWO}\n"), "text") == [(ONE,), (TWO,)]


def test_a_row_that_holds_names_of_columns_is_no_header(read):
    assert shown(read("a.csv", f"kind,source,text\narticle,site,{ONE}\n"), "text") == [(ONE,)]


@pytest.mark.parametrize("orient", ["columns", "index", "split", "records", "table"])
@pytest.mark.parametrize("index", [[7, 3], ["b", "a"]])
def test_every_layout_of_pandas(read, orient, index):
    records = read("a.json", FRAME.set_axis(index).to_json(orient=orient, date_format="iso"))
    assert shown(records, "title", "text", "date") == [("Спор", ONE, MOMENT), ("", TWO, MOMENT)]


def test_columns_as_lists_and_a_column_named_like_a_list_of_records(read):
    lists = json.dumps({"title": ["А", "Б"], "text": [ONE, TWO]})
    assert shown(read("a.json", lists), "title", "text") == [("А", ONE), ("Б", TWO)]
    assert shown(read("a.json", json.dumps({"title": ["А"], "text": [ONE, TWO]})), "text") == [(f"{ONE}\n{TWO}",)]
    assert shown(read("a.json", pd.DataFrame({"news": 1, "text": [ONE, TWO]}).to_json()), "text") == [(ONE,), (TWO,)]


@settings(max_examples=30)
@given(
    st.lists(st.text('Яж "\\{}[],:\n', max_size=9).map("Текст {}".format), min_size=1, max_size=12),
    st.sampled_from(["columns", "index", "split"]),
    st.sampled_from([["text"], ["n", "text"], ["text", "n"]]),
    st.sampled_from([None, 1]),
)
def test_any_frame_comes_back(read, texts, orient, columns, indent):
    content = pd.DataFrame({"text": texts, "n": 1})[columns].to_json(orient=orient, indent=indent, force_ascii=False)
    assert [document.text for document in read("a.json", content)] == texts


@pytest.mark.parametrize("orient", ["columns", "index", "split"])
def test_a_frame_with_no_text_column_lists_its_columns(read, orient):
    content = FRAME.rename(columns={"text": "story"}).to_json(orient=orient, date_format="iso")
    with pytest.raises(AttitudesError, match="'title', 'story', 'date'"):
        read("a.json", content)
    assert shown(read("a.json", content, text_column="story"), "text") == [(ONE,), (TWO,)]


def test_telethon_gives_the_posts_of_channels_under_the_ids_of_a_desktop_export(read):
    def message(text, **peer):
        return {"_": "Message", "id": 1, "peer_id": peer, "message": text}

    messages = [message(ONE, channel_id=5), message(TWO, channel_id=6), message("", channel_id=6)]
    *records, private = read("a.json", json.dumps([*messages, message("Мой пароль", user_id=9)]))
    assert shown(records, "text", "source") == [(ONE, "t.me/c/5"), (TWO, "t.me/c/6"), "service or media message"]
    assert (private.reason, private.record) == ("message in a private chat", "")
    export = {"type": "public_channel", "id": 5, "messages": [{"id": 1, "type": "message", "text": ONE}]}
    assert read("result.json", json.dumps(export))[0].doc_id == records[0].doc_id


def test_vk_trafilatura_and_mongoexport(read):
    records = [
        {"id": 1, "owner_id": -7, "from_id": -7, "text": ONE},
        {"source": "https://a.example/1", "hostname": "a.example", "source-hostname": "Вестник", "text": ONE},
        *({"_id": {"$oid": "6641"}, "source": "Вестник", "text": text} for text in (ONE, TWO)),
    ]
    vk, page, first, edit = read("a.jsonl", "\n".join(map(json.dumps, records)))
    assert (vk.url, vk.source) == ("https://vk.com/wall-7_1", "vk.com/wall-7")
    assert (page.url, page.source) == ("https://a.example/1", "a.example")
    assert first.doc_id == edit.doc_id
    assert read("a.jsonl", json.dumps(records[1]), url_column="source")[0].url == page.url


def test_a_record_that_begins_with_objects_is_no_table(read):
    record = json.dumps({"author": {"name": "Ия"}, "source": {"name": "Вестник"}, "text": ONE})
    assert shown(read("a.json", f"{record}\n{record}"), "text", "source") == [(ONE, "Вестник")] * 2


MEMBERS = {"../x/a.jsonl": LINES, "x/._a.jsonl": b"\0"}
PACKED = {
    "a.jsonl.xz": lzma.compress(LINES),
    "a.jsonl.zst": zstd(LINES[:20]) + zstd(LINES[20:]),
    "a.tar": tarred(MEMBERS),
    "a.tgz": tarred(MEMBERS, "w:gz"),
    "a.tar.bz2": tarred(MEMBERS, "w:bz2"),
    "a.tar.xz": tarred({"a.jsonl.gz": gzip.compress(LINES)}, "w:xz"),
    "a.tar.zst": zstd(tarred({"a.xlsx": workbook(news=[["text"], [ONE], [TWO]])})),
    "a.xls": workbook(news=[["text"], [ONE], [TWO]]),
    "a.parquet.zst": zstd(FRAME.to_parquet()),
}


@pytest.mark.parametrize("name", PACKED)
def test_archives_are_read_and_a_cut_one_is_an_error(read, name):
    assert shown(read(name, PACKED[name]), "text") == [(ONE,), (TWO,)]
    with pytest.raises(AttitudesError, match="damaged"):
        read(name, PACKED[name][: 1024 if name == "a.tar" else -12])


@pytest.mark.parametrize("name", ["a.jsonl.xz", "a.tgz", "a.zip", "a.xlsx"])
def test_a_file_that_unpacks_without_end_is_stopped(read, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100_000)
    monkeypatch.setattr(limits, "MAX_UNPACKED_RATIO", 1)
    members = {f"{number}.jsonl": b" " * 60_000 for number in range(5)}
    packed = {"a.jsonl.xz": lzma.compress(b"\n" * 30_000), "a.tgz": tarred(members, "w:gz")}
    with pytest.raises(AttitudesError, match="unpacks to over"):
        read(name, packed.get(name, zipped(members)))


@pytest.mark.parametrize("pack", [tarred, zipped])
def test_attachments_are_passed_over_in_an_archive_as_in_a_folder(read, pack):
    export = {"type": "public_channel", "id": 5, "messages": [{"id": 1, "type": "message", "text": ONE}]}
    private = dict.fromkeys(["x/files/a.txt", "x/chats/1/b.txt", "x/lists/other_data.json"], "Мой пароль".encode())
    members = private | {"x/result.json": json.dumps(export).encode(), "files/a.txt": TWO.encode()}
    assert shown(read("a", pack(members)), "text") == [(ONE,), (TWO,)]
    with pytest.raises(AttitudesError, match="only files that are passed over, such as _old/a"):
        read("a", pack({"_old/a.jsonl": LINES}))


def test_every_sheet_with_news_is_read(read):
    content = workbook(
        totals=[["Всего", 2]],
        may=[["Мониторинг"], [], [None, "Текст", "Дата", "Время"], [None, ONE, datetime(2024, 5, 13), time(14, 30)]],
        june=[["title", "text", "date"], [2024, f"{TWO}_x000D_\n", "13.05.2024 14:30"], [], ["Один заголовок"]],
    )
    assert shown(read("a.xlsx", content), "title", "text", "date") == [
        ("", ONE, MOMENT),
        ("2024", f"{TWO}\r\n", MOMENT),
        ("Один заголовок", "", None),
    ]


def test_a_sheet_of_prose_under_an_unknown_name_is_an_error(stream):
    records = stream("a.xlsx", workbook(odd=[["story"], [ONE * 5]], news=[["text"], [TWO]]))
    assert next(records).text == TWO
    with pytest.raises(AttitudesError, match=r"sheet 'odd'.*no text column.*'story'"):
        next(records)


RSS = f"""<?xml version="1.0" encoding="{{}}"?><rss version="2.0" xmlns:yandex="http://news.yandex.ru"><channel>
<title>Вестник</title><item><title>Спор</title><link>https://a.example/1?a=1&amp;b=2</link><description>Кратко</description>
<yandex:full-text>{ONE}</yandex:full-text><pubDate>Mon, 13 May 2024 14:30:00 +0300</pubDate></item>
<item><description><![CDATA[<p>{TWO}</p>]]></description></item></channel></rss>"""


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251", "koi8-r", "utf-16"])
def test_rss(read, encoding):
    assert shown(read("rss", RSS.format(encoding).encode(encoding)), "title", "text", "url", "date", "source") == [
        ("Спор", ONE, "https://a.example/1?a=1&b=2", MOMENT, "a.example"),
        ("", f"<p>{TWO}</p>", None, None, "Вестник"),
    ]


@pytest.mark.parametrize(("declared", "true"), [("utf-8", "koi8-r"), ("windows-1251", "utf-8"), ("none", "cp1251")])
def test_a_feed_that_was_saved_again_in_another_encoding(read, declared, true):
    assert read("a.rss", RSS.format(declared).encode(true))[0].text == ONE


def test_a_damaged_letter_costs_one_item_of_a_feed(read):
    content = RSS.format("utf-8").encode().replace("Турцию".encode(), "Турцию".encode()[:-1])
    assert shown(read("a.rss", content), "text") == ["bad encoding", (f"<p>{TWO}</p>",)]


@pytest.mark.parametrize("tag", ["yandex:full-text", "fulltext", "turbo:content", "description"])
def test_the_text_of_an_item_may_have_tags_and_is_never_a_caption(read, tag):
    item = f"<item><{tag}><p>{ONE}</p></{tag}><media:description>{TWO * 3}</media:description></item>"
    content = f'<rss xmlns:media="http://search.yahoo.com/mrss/"><channel>{item}</channel></rss>'
    assert shown(read("a.rss", content), "text") == [(f"<p>{ONE}</p>",)]


def test_atom(read):
    content = f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><link href="https://a.example/1"/>
    <updated>2024-05-13T11:30:00Z</updated><summary>Кратко</summary><content>{ONE}</content></entry></feed>"""
    assert shown(read("a.xml", content), "text", "url", "date") == [(ONE, "https://a.example/1", MOMENT)]


def test_a_cut_feed_is_an_error(read):
    with pytest.raises(AttitudesError, match="cut short"):
        read("a.rss", RSS.format("utf-8")[:-40])


@pytest.mark.parametrize("encoding", ["utf-8", "windows-1251"])
def test_a_saved_page_gives_its_article_alone(read, encoding):
    body = f"{ONE} Об этом сообщили в понедельник в министерстве иностранных дел, не назвав причин такого решения."
    page = f"""<!DOCTYPE html><!-- saved from url=(0020)https://a.example/1 --><html><head><meta charset="{encoding}">
    <meta property="article:published_time" content="2024-05-13T14:30:00+03:00"><title>Спор двух стран</title></head>
    <body><nav><a href="/">Главная</a></nav><article><h1>Спор двух стран</h1><p>{body}</p><p>{TWO} {body}</p>
    <p>{body} {TWO}</p></article><footer>Все права защищены</footer></body></html>"""
    assert shown(read("a.html", page.encode(encoding)), "title", "text", "url", "date") == [
        ("Спор двух стран", f"{body}\n{TWO} {body}\n{body} {TWO}", "https://a.example/1", MOMENT)
    ]


def test_a_page_that_is_no_whole_article_is_not_stored_as_one(read):
    shell = '<html><body><a href="/">Главная</a><noscript>Включите JavaScript</noscript></body></html>'
    assert shown(read("a.html", shell)) == ["empty"]
    with pytest.raises(AttitudesError, match="cut short"):
        read("a.html", f"<html><body><p>{ONE}</p><p>{TWO[:9]}")
    with pytest.raises(AttitudesError, match="is a table of news"):
        read("a.html", FRAME.to_html())


def test_a_page_is_known_by_where_it_was_saved_from_if_it_declares_the_front_page(read):
    head = (
        '<!-- saved from url=(0019)https://a.example/1 --><html><head><link rel="canonical" href="https://a.example/">'
    )
    assert shown(read("a.html", f"{head}</head><body><p>{ONE}</p></body></html>"), "url") == [("https://a.example/1",)]


def test_what_telegram_and_browsers_save_beside_the_news_is_passed_over(tmp_path):
    news = ["a.html", "raw_files/b.csv", "result.json"]
    for name in *news, "a_files/x.js", "lists/other_data.json", "animations/x.bin":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text('{"messages": []}')
    assert [file.uri for file in list_files([str(tmp_path)])] == [(tmp_path / name).as_uri() for name in news]
