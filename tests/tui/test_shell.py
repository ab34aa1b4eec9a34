import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from material import RNNCHAT, write


@pytest.fixture
def tab(rnnchat, monkeypatch):
    def matches(line):
        words = line.split(" ")
        monkeypatch.setenv("_RNNCHAT_COMPLETE", "complete_bash")
        monkeypatch.setenv("COMP_WORDS", "\n".join(["rnnchat", *words]))
        monkeypatch.setenv("COMP_CWORD", str(len(words)))
        return rnnchat().split()

    return matches


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("tr", ["train"]),
        ("help sa", ["sample"]),
        ("--inst", ["--install-completion"]),
        ("--show-completion z", ["zsh"]),
        ("train a.txt --cel", ["--cell"]),
        ("train --cell g", ["gru"]),
        ("train --cell = g", ["gru"]),
        ("train --tokenizer wo", ["word"]),
        ("train --preset shakes", ["shakespeare-char"]),
        ("train --time 5m shakes", ["shakespeare"]),
        ("train --time ", []),
        ("-m shak", ["shakespeare"]),
        ("export --int8 shak", ["shakespeare"]),
        ("export shakespeare shak", []),
        ("plugins n", ["new"]),
        ("nonsense x", []),
    ],
)
def test_tab_completes(tab, line, expected):
    assert tab(line) == expected


def test_files_are_left_to_the_shell(tab):
    write("shakes [1].txt", "")
    assert tab("train shakes") == [] and tab("train shakesp") == ["shakespeare"]


@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash")
def test_bash_completes_with_the_installed_script(rnnchat, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert rnnchat.json("--install-completion", "bash")["shell"] == "bash"
    program = write(tmp_path / "rnnchat", f'#!/bin/sh\nexec {shlex.join(RNNCHAT)} "$@"\n')
    program.chmod(0o755)
    script = """source ~/.bashrc; complete -p rnnchat
        COMP_WORDS=(rnnchat sample --runtime t) COMP_CWORD=3
        _rnnchat_completion ~/rnnchat; echo "${COMPREPLY[@]}" """
    lines = subprocess.check_output(["bash", "-c", script], text=True).splitlines()
    assert lines == ["complete -o default -F _rnnchat_completion rnnchat", "torch"]
    installed = Path(".bash_completions/rnnchat.sh").read_text()
    assert rnnchat("--show-completion", "bash") == installed + "\n"


def test_an_ordinary_command_loads_no_completion():
    code = "import sys; from rnnchat.tui.cli import run; run(['cache']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"rnnchat.tui.shell", "rnnchat.tui.completion"} & set(modules)
