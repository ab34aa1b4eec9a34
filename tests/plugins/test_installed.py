import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from material import code_blocks, run, story, write

from rnnchat.plugins import Source, hookimpl
from rnnchat.plugins.registry import Registry

HOOK = "from rnnchat.plugins import *\n@hookimpl\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a package out as pip would, in a folder on the path of child processes."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))

    def install(package, code):
        module, info = package.replace("-", "_"), f"site/{package.replace('-', '_')}-1.dist-info"
        write(f"site/{module}.py", code)
        write(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: 1\n")
        write(f"{info}/entry_points.txt", f"[rnnchat]\n{module} = {module}\n")

    return install


def test_broken_plugins_are_named_and_stop_nothing(install, trained):
    broken = {
        "at-import": ("import no_such_module", "no_such_module"),
        "in-hook": (HOOK + "def rnnchat_sources(): raise ValueError('boom')", "boom"),
        "misspelt": (HOOK + "def rnnchat_sampler(): return []", "rnnchat_sampler"),
        "name-taken": (
            "def train(): ...\n" + HOOK + "def rnnchat_commands(): return [train]",
            "taken",
        ),
    }
    for package, (code, _) in broken.items():
        install(package, code)
    rows = map(json.loads, run("plugins", "--json")[1].splitlines())
    errors = {row["package"]: row["error"] for row in rows if "error" in row}
    assert all(cause in errors[package] for package, (_, cause) in broken.items())
    status, out, err = run("sample", "-m", trained())
    assert status == 0 and out.strip() and all(package in err for package in broken)


def test_a_new_plugin_works(rnnchat, install, monkeypatch):
    rnnchat("plugins", "new", "my-notes")
    assert "exists" in rnnchat.error("plugins", "new", "my-notes")
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd="my-notes", check=True)
    project = tomllib.loads(Path("my-notes/pyproject.toml").read_text())["project"]
    module = project["entry-points"]["rnnchat"]["my_notes"]
    install(project["name"], Path(f"my-notes/{module}.py").read_text())

    write("a.my_notes", story(50).replace("\n", "##"))
    options = "--source", "my-notes:divider=##", "--tokenizer", "my-notes"
    assert run("train", "a.my_notes", *options, "--epochs", 1, "--name", "m")[0] == 0
    _, out, _ = run(stdin=b"/my-notes don't go\n/sample --sampler my-notes:by=2\n")
    assert "bits per character" in out and out.islower()
    monkeypatch.delenv("PYTHONPATH")
    assert "rnnchat-my-notes" in run("sample", "-m", "m")[2]


def test_a_plugin_keeps_its_name_over_a_newer_built_in():
    sources = [type(name, (Source,), {"name": name}) for name in ("pdf", "csv")]
    found = Registry()
    found.register(
        type("Plugin", (), {"rnnchat_sources": hookimpl(lambda: sources)}), "mine", "rnnchat-mine"
    )
    owners = {name: entry.package for name, entry in found.working("source").items()}
    assert (owners["pdf"], owners["rnnchat-pdf"]) == ("rnnchat-mine", "rnnchat")
    assert [entry.name for entry in found.entries if entry.error] == ["csv"]


def test_the_tutorial(install):
    module, test, *_ = code_blocks("docs/plugins.md", "python")
    project = tomllib.loads(code_blocks("docs/plugins.md", "toml")[0])["project"]
    assert project["entry-points"]["rnnchat"] == {"subtitles": "rnnchat_subtitles"}
    install(project["name"], module)
    write("film.srt", code_blocks("docs/plugins.md", "srt")[0])
    assert run("corpus", "film.srt", "--dump")[1] == code_blocks("docs/plugins.md", "json")[0]
    subprocess.run([sys.executable, "-m", "pytest", "-q", write("test_it.py", test)], check=True)
