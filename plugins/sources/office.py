"""Word, RTF and PDF. Each file is one document, unless --documents cuts it."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import UserError
from ..source import Input, Reading, Skipped, Source
from .archive import check_zip
from .markup import paragraphs
from .text import cut

LARGEST_FILE = 1 << 30
OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"


class Word(Source):
    """Word's .docx files: paragraphs, headings, lists and tables."""

    name = "docx"

    @classmethod
    def claims(cls, item: Input) -> bool:
        is_old = item.suffix in (".doc", ".hwp") and item.starts_with(OLD_OFFICE_SIGNATURE)
        return item.suffix == ".docx" or is_old

    def read(self, item: Input) -> Reading:
        import mammoth

        if item.starts_with(OLD_OFFICE_SIGNATURE):
            raise UserError(
                f"{item.name} is locked, or in a format that rnnchat does not read. "
                "Save it as .docx or as text, without a password."
            )
        check_zip(item)
        with _reading(item, "a Word file"), item.path.open("rb") as file:
            html = mammoth.convert_to_html(file, convert_image=lambda _: []).value
        text = "\n\n".join(paragraphs(item, html)) + "\n"
        yield from cut(item, text.splitlines(keepends=True), "a Word file")


class Rtf(Source):
    """Rich Text Format, as TextEdit and WordPad save it."""

    name = "rtf"

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.starts_with(b"{\\rtf") or item.head.lstrip().startswith("{\\rtf")

    def read(self, item: Input) -> Reading:
        from striprtf.striprtf import rtf_to_text

        with _reading(item, "RTF"), item.open() as file:
            text = rtf_to_text(file.read(), errors="replace")
        # RTF spells an emoji as the two halves that UTF-16 has for it.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield from cut(item, text.splitlines(keepends=True), "RTF")


class Pdf(Source):
    """PDF files that have a text layer."""

    name = "pdf"

    @classmethod
    def claims(cls, item: Input) -> bool:
        return item.suffix == ".pdf" or item.starts_with(b"%PDF-")

    def read(self, item: Input) -> Reading:
        from pypdf import PdfReader

        # It would print a line for each oddity that it gets past.
        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        with _reading(item, "a PDF"), PdfReader(item.path) as reader:
            pages = [page.extract_text().strip() for page in reader.pages]
        if not any(pages):
            raise UserError(f"{item.name} has no text layer. If it is a scan, run OCR on it first.")
        yield from (Skipped("page without text") for page in pages if not page)
        text = "\n\n".join(filter(None, pages)) + "\n"
        yield from cut(item, text.splitlines(keepends=True), "a PDF")


@contextmanager
def _reading(item: Input, kind: str) -> Iterator[None]:
    if item.path.stat().st_size > LARGEST_FILE:
        raise UserError(f"{item.name} is over 1 GB. Split it, or save it as text.")
    try:
        yield
    except (UserError, PermissionError):
        raise
    except Exception:  # A damaged file can make these libraries raise nearly anything.
        raise UserError(
            f"{item.name} is damaged, locked or not {kind}. Save it again, without a password."
        ) from None
