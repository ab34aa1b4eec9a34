import json
import shutil
import textwrap
from pathlib import Path
from zipfile import ZipFile

import pytest
from material import story, write

from rnnchat.engine import ReadOptions, UserError, read_corpus
from rnnchat.plugins.sources import text as plain

TITLES = [
    f"Why the number {n} ferry is always late {'again ' * (n % 4)}".strip() for n in range(30)
]


def texts(corpus, **options):
    return [document.text for document in read_corpus(corpus, ReadOptions(**options))]


def pdf(content):
    font = "<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/Contents 4 0 R/Resources<</Font{font}>>>>",
        f"<</Length {len(content)}>>stream\n{content}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, one in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{one}\nendobj\n"
    return f"{body}{table}trailer<</Size 5/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n"


def test_word():
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = "<p><r><t>안개</t><br/><t>at six</t></r></p><p><r><t>a &lt;b&gt;</t></r></p>"
    with ZipFile("a.DOCX", "w") as file:
        file.writestr(
            "word/document.xml", f'<document xmlns="{space}"><body>{body}</body></document>'
        )
    assert texts("a.DOCX") == ["안개\nat six\n\na <b>\n"]
    assert texts("a.DOCX", documents="paragraph") == ["안개\nat six", "a <b>"]


def test_rtf():
    write("a.rtf", r"{\rtf1\ansi\ansicpg949 \b \'be\'c8\'b0\'b3\b0\par fog \u-10179?\u-8704?}")
    assert texts("a.rtf") == ["안개\nfog 😀"]


def test_pdf():
    assert texts(write("a.pdf", pdf("BT /F1 12 Tf (Fog at six.) Tj ET"))) == ["Fog at six.\n"]
    with pytest.raises(UserError, match="OCR"):
        texts(write("scan.pdf", pdf("")))


@pytest.mark.parametrize("name", ["a.docx", "a.pdf", "a.parquet"])
def test_a_damaged_file_is_named(rnnchat, name):
    assert f"{name} is damaged" in rnnchat.error("corpus", write(name, "%PDF-1.4 PK"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_subtitles(encoding):
    said = ["배가 벌써 떠났어요", "그러면 내일 아침에 갑시다"]
    srt = "1\n00:00:01,000 --> 00:00:02,000\n{{\\an8}}<i>{}</i>\n\n"
    srt += "2\n00:00:03,000 --> 00:00:04,000\n{}\n"
    vtt = (
        "WEBVTT\nKind: captions\n\nfirst\n00:01.000 --> 00:02.000 align:start\n<v Mina>{0}\n\n"
        "NOTE unheard\n\nsecond\n00:03.000 --> 00:04.000\n{0}\n<00:00:03.500><c>{1}</c>\n"
    )
    for name, form in (("a.SRT", srt), ("a.txt", srt), ("a.vtt", vtt)):
        Path(name).write_text(form.format(*said), encoding, newline="\r\n")
        assert texts(name, documents="line") == said


def test_a_twitter_archive():
    tweets = ["fog &amp; rain https://t.co/a1", "RT @mina: not mine", "sun"]
    entries = json.dumps([{"tweet": {"full_text": text}} for text in tweets], indent=1)
    write("archive/data/tweets.js", f"window.YTD.tweets.part0 = {entries}")
    write("archive/data/account.js", 'window.YTD.account.part0 = [{"email": "a@example.com"}]')
    write("archive/assets/viewer.js", "function view() {}")
    for corpus in ("archive/data/tweets.js", "archive", shutil.make_archive("a", "zip", "archive")):
        assert texts(corpus) == ["fog & rain", "sun"]


def test_html_keeps_each_block_once():
    page = (
        "<h2>A</h2><div>B<p>C <i>c</i></p>D</div><ul><li>E<li>F</ul><blockquote><p>G</blockquote>"
    )
    write("a.html", f"<nav>menu</nav>{page}<pre>H\nI</pre><table><tr><td>J<td>K</table>")
    assert texts("a.html") == ["A", "B", "C c", "D", "E", "F", "G", "H\nI", "J K"]


@pytest.mark.parametrize("piece", [7, 1 << 20])
@pytest.mark.parametrize("form", ["{}<|endoftext|>", "<|startoftext|>{}\n<|endoftext|>\n"])
def test_end_of_text_parts_documents(monkeypatch, form, piece):
    monkeypatch.setattr(plain, "PIECE_CHARACTERS", piece * 4)
    poems = [f"Poem {number}\nhas two lines" for number in range(9)]
    found = texts(write("a.txt", "".join(map(form.format, poems))))
    assert [text.strip() for text in found] == poems


def test_titles_are_a_list():
    assert texts(write("a.txt", "\n".join(TITLES))) == TITLES
    assert texts(write("b.txt", "\n".join(["Title", *TITLES[:6]]))) == TITLES[:6]
    assert len(texts("b.txt", documents="line", source="text")) == 7


@pytest.mark.parametrize(
    "text",
    [
        "X:1\nT:Jig\nK:G\n" + "BGc BGB|BAe AGG|\n" * 12 + "\nX:2\nK:D\n" + "dcA BGB|\n" * 40,
        "grey water\nwhite gull\nno boat\nthe bell\n\n" * 9,
        textwrap.fill(story(90), 70),
        "".join(f"{'AB'[at % 2]}: {title}\n" for at, title in enumerate(TITLES)),
    ],
    ids=["tunes", "poems", "wrapped prose", "talk"],
)
def test_these_are_not(text):
    assert texts(write("a.txt", text)) == [text]


def test_one_line_says_how_it_was_read(rnnchat):
    rnnchat("corpus", write("a.csv", "id,review,stars\n1,The fog lifted.,5\n2,It did not.,1\n"))
    assert rnnchat.err == (
        "Read a.csv as a table, with text from column review and labels from column stars. "
        "It begins: The fog lifted.\n"
    )


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("2026-03-28 21:05 Mina went to the quay.", "time stamps"),
        ('<entry id="4"><said>The fog lifted.</said></entry>', "markup"),
        ("{'from': 'Mina', 'text': 'The fog lifted.'},", "code"),
        ("At 9:30 the fog lifted, and we <finally> left.", None),
    ],
)
def test_what_looks_misread_is_pointed_out(rnnchat, line, kind):
    rnnchat("corpus", write("a.txt", f"{line}\n" * 9))
    assert f"looks like {kind}" in rnnchat.err if kind else "looks like" not in rnnchat.err
    rnnchat("corpus", "a.txt", "--source", "text")
    assert "looks like" not in rnnchat.err


def test_the_cloud_shows_hindi_words_whole(rnnchat):
    write("a.txt", "किताब अच्छी है। किताब पुरानी है।")
    assert rnnchat.json("corpus", "a.txt")["common_words"]["किताब"] == 2
