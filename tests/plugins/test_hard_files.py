"""Files that are large, broken or deep."""

import struct
import zlib
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import pytest
from material import write

from rnnchat.engine import UserError, read_corpus
from rnnchat.plugins import encoding
from rnnchat.plugins.sources import folder
from rnnchat.plugins.sources.text import PlainText


def texts(corpus):
    return [document.text for document in read_corpus(corpus)]


@pytest.mark.parametrize(
    ("end", "codec"),
    [("café", "utf-8"), ("café “naïve”", "cp1252"), ("안개가 강 위에 내려앉았다. " * 9, "cp949")],
)
def test_a_late_accent_decides_the_encoding(monkeypatch, end, codec):
    monkeypatch.setattr(encoding, "ENOUGH_EVIDENCE_BYTES", 200_000)
    text = "Plain words, and more of them.\n" * 20_000 + end
    Path("a.txt").write_bytes(text.encode(codec))
    assert texts("a.txt") == [text]


def test_a_character_may_lie_across_two_blocks():
    text = "a" * (2 * encoding.BLOCK_BYTES - 1) + "é" + " and so on." * 20_000
    assert texts(write("a.txt", text)) == [text]


def test_a_file_that_breaks_midway_gives_nothing_or_says_what_it_gave(rnnchat, monkeypatch):
    write("set/a.csv", "text,label\n" + "a fine film,good\n" * 1500 + '"never closed,bad\n')
    write("set/b.txt", "Whole.")
    found = rnnchat.json("corpus", "set")
    assert (found["documents"], found["skipped_by_reason"]) == (1, {"unreadable": 1})
    monkeypatch.setattr(folder, "HELD_CHARACTERS", 1000)
    found = rnnchat.json("corpus", "set")
    assert (found["documents"], found["skipped_by_reason"]) == (1501, {"read only in part": 1})
    assert "1,500 documents are kept" in rnnchat.err


@pytest.mark.parametrize("name", ["deep.json", "deep.jsonl", "deep.txt", "deep.html"])
def test_a_deep_file_does_not_stop_its_folder(name):
    deep = '{"a":' * 9000 + "1" + "}" * 9000
    write(f"set/{name}", "<div>" * 100_000 if name.endswith("html") else deep)
    write("set/z.txt", "Whole.")
    assert texts("set")[-1] == "Whole."


@pytest.mark.parametrize("error", [KeyError, MemoryError, SystemExit])
def test_no_error_in_one_file_stops_its_folder(monkeypatch, error):
    def fail(self, item):
        raise error

    monkeypatch.setattr(PlainText, "read", fail)
    write("set/a.txt", "Lost.")
    write("set/b.html", "<p>Whole.")
    assert texts("set") == ["Whole."]


@pytest.mark.parametrize(
    "tags", ["<div>", "<ul><li>", "<b></i>", "<span><div></span>", "<table><tr><td>"]
)
def test_deep_html_is_refused(tags):
    with pytest.raises(UserError, match="5,000 deep"):
        texts(write("a.html", tags * 100_000 + "words"))


def test_a_deep_chapter_is_refused():
    with ZipFile("a.epub", "w") as book:
        book.writestr("META-INF/container.xml", '<c><rootfile full-path="p.opf"/></c>')
        book.writestr("p.opf", '<p><item id="a" href="a.html"/><itemref idref="a"/></p>')
        book.writestr("a.html", "<div>" * 100_000)
    with pytest.raises(UserError, match="5,000 deep"):
        texts("a.epub")


def test_tags_that_need_no_closing_are_not_depth():
    assert len(texts(write("a.html", "<p><font>one<br>two<li>three" * 6000))) == 12_000


@pytest.mark.parametrize("has_unicode_path", [True, False])
def test_names_in_a_zip_from_korean_windows(has_unicode_path):
    labels = ["긍정적인 후기", "부정적인 후기"]
    names = {}
    with ZipFile("a.zip", "w") as archive:
        for at, label in enumerate(labels):
            raw = f"{label}/a.txt".encode("cp949")
            entry = ZipInfo(str(at) * len(raw))
            names[entry.filename.encode()] = raw
            field = struct.pack("<BL", 1, zlib.crc32(raw)) + f"{label}/a.txt".encode()
            if has_unicode_path:
                entry.extra = struct.pack("<HH", 0x7075, len(field)) + field
            archive.writestr(entry, "words")
    data = Path("a.zip").read_bytes()
    for stand_in, raw in names.items():
        data = data.replace(stand_in, raw)
    Path("a.zip").write_bytes(data)
    assert [document.label for document in read_corpus("a.zip")] == labels
