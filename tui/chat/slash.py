"""Splits a slash command. Unlike a shell's rules, these leave `don't` and `C:\\text` alone."""

import re

from ..command import Command

WORD = re.compile(r"""(?:[^\s"'=]+=)?(?:"[^"]*"|'[^']*')(?=\s|$)|\S+""")
LOOKS_LIKE_FLAG = re.compile(r"--[a-z][\w-]*(=.*)?|-h")


def is_command(line: str) -> bool:
    """A paste of several lines is a message, whatever it starts with."""
    return re.fullmatch(r"/[\w?-]*(?: [^\n]*)?", line) is not None


def split_arguments(text: str, command: Command) -> list[str]:
    takes_value = {name: flag.takes_value for flag in command.flags for name in flag.names}
    options: list[str] = []
    loose: list[re.Match[str]] = []
    words = WORD.finditer(text)
    for word in words:
        if word[0] == "--":
            loose += words
        elif takes_value.get(word[0]):
            value = next(words, None)
            options += [word[0], _unquote(value[0])] if value else [word[0]]
        elif word[0] in takes_value or LOOKS_LIKE_FLAG.fullmatch(word[0]):
            name, equals, value = word[0].partition("=")
            options.append(name + equals + _unquote(value))
        else:
            loose.append(word)
    separate = len(command.arguments) - 1 if command.takes_free_text else len(loose)
    positional = [_unquote(word[0]) for word in loose[:separate]]
    if free := loose[separate:]:
        positional.append(_free_text(text, free))
    return [*options, "--", *positional] if positional else options


def _free_text(text: str, words: list[re.Match[str]]) -> str:
    """The words with the spacing that was typed. A space at the very end says a word is whole."""
    if len(words) == 1 and _unquote(words[0][0]) != words[0][0]:
        return _unquote(words[0][0])
    joined = "".join(text[word.start() : _after_spaces(text, word.end())] for word in words)
    return joined if not text[words[-1].end() :].strip() else joined.rstrip()


def _after_spaces(text: str, at: int) -> int:
    return len(text) - len(text[at:].lstrip())


def _unquote(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] == word[-1] and word[0] in "\"'" else word
