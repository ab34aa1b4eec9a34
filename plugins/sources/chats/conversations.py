"""Conversations in JSON and Parquet: lists of objects that each have a speaker and a text.

Telegram, Discord, Messenger, OpenAI and ShareGPT differ only in what they call those fields.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from ...source import ReadAs, Reading, Skipped, Turn
from .order import runs_backwards
from .placeholders import PLACEHOLDER, SYSTEM_LINE, SYSTEM_ROLES, message

Entry = dict[str, Any]

LISTS = {"messages", "conversations", "conversation", "dialog", "dialogue", "turns", "utterances"}
SPEAKERS = ("role", "from", "sender_name", "senderName", "sender", "speaker", "author", "actor")
TEXTS = ("content", "value", "text", "message", "utterance", "parts", "body")
TIMES = ("timestamp_ms", "timestamp", "date_unixtime", "date")
# Discord's own numbers for a message and a reply are 0 and 19.
SYSTEM_TYPE = re.compile(
    r"service|system|call|(un)?subscribe|(recipient|channel|guild|thread)\w+|(?!0$|19$)\d+", re.I
)
# Telegram's export of a whole account has them at chats.list[n].messages.
DEEPEST_LIST = 4


def conversations_in(value: Any, key: str = "", depth: int = 0) -> Iterator[list[Any]]:
    if isinstance(value, list) and _is_conversation(value, key):
        yield value
    elif isinstance(value, list) and depth < DEEPEST_LIST:
        for inner in value:
            yield from conversations_in(inner, "", depth + 1)
    elif isinstance(value, dict) and depth < DEEPEST_LIST:
        for name, inner in value.items():
            if not isinstance(inner, str):
                yield from conversations_in(inner, name, depth + 1)


def read_conversations(records: Iterable[Any]) -> Reading:
    yield ReadAs("a dialogue, from its lists of messages")
    for record in records:
        conversations = list(conversations_in(record))
        if not conversations:
            yield Skipped("without messages")
        for entries in conversations:
            opens = True
            for turn in _turns(entries):
                if isinstance(turn, Turn):
                    turn.opens, opens = opens, False
                yield turn


def _is_conversation(entries: list[Any], key: str) -> bool:
    """Reviews have an author and a text too, so it takes a telling name, or a role."""
    if entries and isinstance(entries[0], str):
        return key.lower() in LISTS - {"messages"} and len(entries) > 1
    first = [entry for entry in entries[:50] if isinstance(entry, dict)]
    spoken = [e for e in first if e.keys() & SPEAKERS and e.keys() & (*TEXTS, "timestamp_ms")]
    if not spoken or len(spoken) < len(first) / 2:
        return False
    has_roles = any(_speaker(entry) in ("assistant", "gpt") for entry in spoken)
    return key.lower() in LISTS or has_roles


def _turns(entries: list[Any]) -> Iterator[Turn | Skipped]:
    times = [_field(entry, TIMES) for entry in entries if isinstance(entry, dict)]
    for at, entry in enumerate(entries[::-1] if runs_backwards(times) else entries):
        if isinstance(entry, str):
            yield Turn("AB"[at % 2], entry)
        else:
            yield _turn(entry) if isinstance(entry, dict) else Skipped("not a message")


def _turn(entry: Entry) -> Turn | Skipped:
    speaker, text = _speaker(entry), _text(_field(entry, TEXTS))
    is_event = SYSTEM_TYPE.fullmatch(str(entry.get("type"))) or "call_duration" in entry
    if is_event or speaker.lower() in SYSTEM_ROLES:
        return SYSTEM_LINE
    if entry.get("is_unsent") or entry.get("isUnsent") or not text.strip():
        return PLACEHOLDER
    if "sender_name" in entry:
        speaker, text = _respelled(speaker), _respelled(text)
    is_from_an_app = not entry.keys().isdisjoint(TIMES)
    return message(speaker, text) if is_from_an_app else Turn(speaker, text)


def _speaker(entry: Entry) -> str:
    speaker = _field(entry, SPEAKERS)
    if isinstance(speaker, dict):
        speaker = _field(speaker, ("nickname", "global_name", "name", "username", "role"))
    return str(speaker) if isinstance(speaker, str | int) else ""


def _text(value: Any) -> str:
    """Formatted text comes as a list of parts, of which pictures have no text."""
    if isinstance(value, dict):
        return _text(_field(value, TEXTS))
    if isinstance(value, list):
        # Telegram's parts run on within a line. OpenAI's, of type `text`, are paragraphs.
        are_paragraphs = any(isinstance(p, dict) and p.get("type") == "text" for p in value)
        return ("\n" if are_paragraphs else "").join(map(_text, value))
    return str(value) if isinstance(value, str | int | float) else ""


def _field(entry: Entry, names: Iterable[str]) -> Any:
    for name in names:
        if entry.get(name) is not None:
            return entry[name]
    return None


def _respelled(text: str) -> str:
    """Messenger and Instagram write each byte of UTF-8 as a Latin-1 character."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode("utf-8")
    return text
