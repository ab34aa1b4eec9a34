import json
import os
from functools import cache

# The models are tiny, and the workers share the cores.
os.environ |= {"OMP_NUM_THREADS": "1", "ORT_DISABLE_TELEMETRY": "1"}

import pytest
from hypothesis import HealthCheck, settings
from material import play, reviews, story, write

from rnnchat.engine import TrainSettings, train
from rnnchat.tui import cli

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("RNNCHAT_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """The path of a small model, trained once for each corpus and settings."""
    folder = tmp_path_factory.mktemp("trained")
    corpora = {
        "story": write(folder / "story.txt", story()),
        "play": write(folder / "play.txt", play()),
        "reviews": write(folder / "reviews.jsonl", reviews()),
    }

    @cache
    def model(corpus, **given):
        task = "classify" if corpus == "reviews" else "lm"
        defaults = {"task": task, "hidden": 32, "epochs": 8, "seed": 0}
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("RNNCHAT_HOME", str(folder / "home"))
            return train(corpora[corpus], TrainSettings(**defaults | given)).path

    return lambda corpus="story", **given: model(corpus, **given)


class Commands:
    """Runs the command line in this process."""

    def __init__(self, capsys):
        self.capsys = capsys

    def __call__(self, *arguments, status=0):
        returned = cli.run(list(map(str, arguments)))
        self.out, self.err = self.capsys.readouterr()
        assert returned == status and "Unexpected" not in self.err, self.err
        return self.out

    def lines(self, *arguments):
        return list(map(json.loads, self(*arguments, "--json").splitlines()))

    def json(self, *arguments):
        return self.lines(*arguments)[-1]

    def error(self, *arguments):
        self(*arguments, status=1)
        message = self.err.rpartition("Error: ")[2]
        assert 1 <= len(message.splitlines()) <= 2
        return message


@pytest.fixture
def rnnchat(capsys):
    return Commands(capsys)
