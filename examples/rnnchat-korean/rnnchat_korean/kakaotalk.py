import re
from collections.abc import Iterator
from dataclasses import dataclass

from rnnchat.plugins import Document, Input, Reading, Skipped, Source, UserError

TIME = r"(?:오[전후] |[AP]M )?\d{1,2}:\d\d(?:\s[AP]M)?"
DATE = r"(?:\d{4}(?:년|\.) \d{1,2}(?:월|\.) \d{1,2}(?:일|\.)|[A-Z][a-z]+ \d{1,2}, \d{4}(?: at|,)?)"
ON_PC = re.compile(rf"\[(.+?)\] \[{TIME}\] ?(.*)")
ON_PHONE = re.compile(rf"{DATE} {TIME}, (.+?) : ?(.*)")
SYSTEM = re.compile(
    rf"-{{5,}} .* -{{5,}}$|{DATE} (?:{TIME}|.요일$)"
    r"|.*님(?:이 (?:들어왔|나갔)|을 (?:초대하였|초대했|내보냈))습니다\.?$"
)
ATTACHMENT = re.compile(
    r"사진(?: \d+장)?|동영상|이모티콘|음성메시지|파일: .*|삭제된 메시지입니다\."
    r"|Photo|Video|Emoticon"
)


@dataclass
class KakaoTalk(Source):
    """Chats exported from KakaoTalk on a PC or a phone."""

    name = "kakaotalk"
    speaker: str | None = None

    @classmethod
    def claims(cls, item: Input) -> bool:
        lines = list(filter(None, item.head[:8000].split("\n")))
        spoken = sum(bool(ON_PC.match(line) or ON_PHONE.match(line)) for line in lines)
        return spoken > len(lines) / 5

    def read(self, item: Input) -> Reading:
        speakers: set[str] = set()
        for message in _messages(item):
            if isinstance(message, Skipped):
                yield message
                continue
            speaker, text = message
            if ATTACHMENT.fullmatch(text):
                yield Skipped("attachment")
                continue
            if self.speaker is None:
                yield Document(f"{speaker}: {text}\n", continues=bool(speakers))
            else:
                yield Document(text) if speaker == self.speaker else Skipped("by another speaker")
            speakers.add(speaker)
        if self.speaker is not None and self.speaker not in speakers:
            raise UserError(
                f"{self.speaker} says nothing in {item.name}. "
                f"Its speakers are: {', '.join(sorted(speakers))}."
            )


def _messages(item: Input) -> Iterator[tuple[str, str] | Skipped]:
    """A line with no time goes on with the message above it."""
    held: tuple[str, str] | None = None
    with item.open() as file:
        for line in filter(None, map(str.rstrip, file)):
            spoken = ON_PC.match(line) or ON_PHONE.match(line)
            if held and not spoken and not SYSTEM.match(line):
                held = held[0], f"{held[1]}\n{line}"
                continue
            if held:
                yield held
            held = (spoken[1], spoken[2]) if spoken else None
            if not spoken:
                yield Skipped("system line", line[:40])
    if held:
        yield held
