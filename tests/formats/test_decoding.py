import codecs

import pytest

from decisis.formats.decoding import decode, encode_like
from decisis.ontology.errors import InputError

RECORD = "# 1. Use a cache\n\nStatus: Accepted\nDeciders: {}\n\n## Decision\n\nWe will use it.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("word", ["café", "Müller", "naïve", "it’s", "€5", "señor", "§ 3", "Søren"])
def test_one_word_beyond_ascii(encoding, word):
    text = RECORD.format(word)
    assert decode(text.encode(encoding), "x") == text


@pytest.mark.parametrize("text", ["", "a", "~{ab~}", "a\x1b$B", "+AGE-", "ID3", "\x1b[31m", "é"])
def test_short_utf8_that_looks_like_something_else(text):
    assert decode(text.encode(), "x") == text


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Użyjemy pamięci podręcznej, ponieważ baza jest zbyt wolna."),
        ("cp1251", "Будем использовать кэш, потому что база слишком медленная."),
        ("cp932", "請求の保存先を決める"),
        ("gb18030", "我们决定使用缓存，因为数据库太慢。"),
    ],
)
def test_other_code_pages(encoding, text):
    assert decode(text.encode(encoding), "x") == text


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (b"", "utf-16-le"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (codecs.BOM_UTF32_BE, "utf-32-be"),
    ],
)
def test_changed_text_is_encoded_as_the_file_was(mark, encoding):
    def saved(name):
        return mark + RECORD.format(name).replace("\n", "\r\n").encode(encoding)

    assert encode_like(RECORD.format("Björn"), saved("Müller"), "x") == saved("Björn")


def test_an_ascii_file_grows_into_utf8_but_a_code_page_cannot():
    assert encode_like("日本\n", b"abc\n", "x") == "日本\n".encode()
    with pytest.raises(InputError, match="cannot hold the new text"):
        encode_like("日本\n", RECORD.format("Müller").encode("cp1252"), "x")
