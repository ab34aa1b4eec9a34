"""The settings of generation, and the chain of samplers that they stand for."""

from pydantic import Field

from ...plugins import Sampler
from ...plugins.options import Options, parse_spec
from ...plugins.registry import registry

DEFAULT_TEMPERATURE = 0.8


class Sampling(Options):
    """How text is generated."""

    length: int = Field(default=500, ge=1, le=100_000_000, description="New characters, at most.")
    temperature: float | None = Field(
        default=None,
        ge=0,
        le=1000,
        description=f"Low is safe, high is wild, 0 is greedy. Default {DEFAULT_TEMPERATURE}.",
    )
    top_k: int | None = Field(default=None, ge=1, description="Keep the k likeliest tokens.")
    top_p: float | None = Field(
        default=None, gt=0, le=1, description="Keep the likeliest tokens that add up to p."
    )
    min_p: float | None = Field(
        default=None, ge=0, le=1, description="Keep tokens at least p times as likely as the best."
    )
    repetition_penalty: float | None = Field(
        default=None, ge=1, description="Make recent tokens less likely. Try 1.3."
    )
    no_repeat_ngram: int | None = Field(
        default=None, ge=1, le=1000, description="Never repeat a run of N tokens."
    )
    sampler: list[str] = Field(
        default=[], description="A sampler to run first: NAME[:key=value,...]. Repeat to chain."
    )
    stop: list[str] = Field(default=[], description="End before this text. May be repeated.")
    seed: int | None = Field(default=None, ge=0, description="Repeat the same text.")

    def chain(self) -> list[Sampler]:
        """Named samplers come first, so that their rules hold even for greedy decoding."""
        temperature = self.temperature
        if temperature is None and all(parse_spec(s)[0] != "temperature" for s in self.sampler):
            temperature = DEFAULT_TEMPERATURE
        flags = [
            ("repetition-penalty", "penalty", self.repetition_penalty),
            ("no-repeat-ngram", "n", self.no_repeat_ngram),
            ("temperature", "t", None if temperature == 1 else temperature),
            ("top-k", "k", self.top_k),
            ("top-p", "p", self.top_p),
            ("min-p", "p", self.min_p or None),
        ]
        create = registry().create
        return [create("sampler", spec) for spec in self.sampler] + [
            create("sampler", name, {key: value}) for name, key, value in flags if value is not None
        ]
