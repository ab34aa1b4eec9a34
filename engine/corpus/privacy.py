"""Masks what a model of a chat should not be able to recite."""

import re
from collections import Counter

LOCAL_PART = r"A-Za-z0-9À-ɏ._%+\-"
EMAIL = re.compile(
    # Korean attaches words to an address without a space, so a change of script ends it.
    rf"(?:[{LOCAL_PART}]{{1,64}}+|[^\W{LOCAL_PART}]{{1,64}}+)@(?:[\w-]{{1,63}}\.)+[A-Za-z]{{2,}}"
)
GAP = r"[ .\-\xa0\u202f\u2010-\u2015－]"
YEAR, MONTH, DAY = r"(?:19|20)\d\d", r"[01]?\d", r"[0-3]?\d"
DATE = rf"(?:{YEAR}[-./] ?{MONTH}[-./] ?{DAY}|{DAY}[-./]{DAY}[-./](?:{YEAR}|\d\d))(?![-./]?\d)"
TIME = r" \d\d?[:.]\d\d(?!\.?\d)"
# A bracket, a plus or a German area code, and then groups of digits.
LEAD = r"(?:\((?=\+?\d+\)))?\+?(?:0\d{2,4}/)?"
GROUPS = rf"\d++(?:(?:\){GAP}?|{GAP}?\(|{GAP}| - |  )\d++(?!:\d))*"
NUMBER = re.compile(rf"(?=[\d+(])(?<!\d)(?:(?P<date>{DATE}(?:{TIME})?)|{LEAD}{GROUPS})")
# What has as many digits as a phone number, but is none.
NOT_PRIVATE = re.compile(
    r"[1-9]\d{0,2}([. \xa0\u202f]\d{3})*[. \xa0\u202f]?000|[1-9]\d*000"  # a round amount
    r"|[1-9]\d{0,2}(\.\d{3}){2}|\d{1,3}\.\d+"  # 1.234.567, and decimals
    r"|(19|20)\d\d\D{1,3}(19|20)\d\d|(19|20)\d\d[01]\d[0-3]\d"  # 2019-2020, 20260502
    r"|\d\d?\.\d\d\D{1,3}\d\d?\.\d\d"  # 10.30-11.45
    r"|\d{7}|(\d\d?\D+)*\d\D+\d\D+\d(\D+\d\d?)*"  # a count, and counting
)
# ITU-T E.164 and ISO/IEC 7812.
FEWEST_PHONE_DIGITS, FEWEST_CARD_DIGITS = 7, 13
MASKS = {"e-mail address": "[email]", "phone number": "[phone]", "card number": "[card]"}


class Masker:
    """Replaces e-mail addresses, phone numbers and card numbers, and counts each kind."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self._aliases: dict[str, str] = {}

    def mask(self, text: str) -> str:
        if "@" in text:
            text = "\n".join(map(self._mask_addresses, text.split("\n")))
        return NUMBER.sub(self._mask_number, text)

    def rename(self, speaker: str) -> str:
        """A plain name for a speaker known only by a number or an address."""
        if not EMAIL.search(speaker) and sum(map(str.isdecimal, speaker)) < FEWEST_PHONE_DIGITS:
            return speaker
        if speaker not in self._aliases:
            self._aliases[speaker] = f"Person {len(self._aliases) + 1}"
            self.counts["speaker's name"] += 1
        return self._aliases[speaker]

    def _mask_addresses(self, line: str) -> str:
        return EMAIL.sub(lambda _: self._count("e-mail address"), line) if "@" in line else line

    def _mask_number(self, found: re.Match[str]) -> str:
        number = found[0]
        if len(number) < FEWEST_PHONE_DIGITS or found["date"]:
            return number
        digits = sum(map(str.isdecimal, number))
        is_short = digits < FEWEST_CARD_DIGITS
        if digits < FEWEST_PHONE_DIGITS or (is_short and NOT_PRIVATE.fullmatch(number)):
            return number
        is_mention = found.string[found.start() - 1 : found.start()] == "@"
        is_phone = is_short or is_mention or number.startswith(("+", "0", "("))
        return self._count("phone number" if is_phone else "card number")

    def _count(self, kind: str) -> str:
        self.counts[kind] += 1
        return MASKS[kind]
