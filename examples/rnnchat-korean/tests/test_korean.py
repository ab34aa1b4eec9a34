import json
import re
import subprocess
import sys

import numpy as np
import pytest

from rnnchat.plugins import UserError, check_sampler, check_source, check_tokenizer, softmax

korean = pytest.importorskip("rnnchat_korean", reason="pip install ./examples/rnnchat-korean")

HEAD = "<SAMI><HEAD><STYLE><!-- P { margin: 0 } .KRCC { lang: ko-KR } --></STYLE></HEAD><BODY>\n"
CAPTIONS = """<SYNC Start=1000><P Class=KRCC>내일 걸을까
<P Class=ENCC>Shall we walk tomorrow?
<SYNC Start=2000><P Class=KRCC>&nbsp;
<sync start=3000><p class="krcc"><font color=yellow>좋아</font><br>
몇 시에?</p></sync>
"""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949", "utf-16"])
def test_captions(tmp_path, encoding):
    path = tmp_path / "film.SMI"
    path.write_text(HEAD + CAPTIONS * 3 + "</BODY></SAMI>", encoding=encoding, newline="\r\n")
    texts = [one.text for one in check_source(korean.Sami(), path)]
    assert texts == ["내일 걸을까", "좋아 몇 시에?"] * 3
    assert check_source(korean.Sami("encc"), path)[0].text == "Shall we walk tomorrow?"
    with pytest.raises(UserError, match="KRCC, ENCC"):
        check_source(korean.Sami("JPCC"), path)


def test_jamo_streams_whole_syllables():
    check_tokenizer(korean.Jamo)
    decoder = korean.Jamo().decoder()
    assert list(map(decoder.push, korean.Jamo().split("닭이"))) == ["", "", "닭", "", "이"]


def test_mirostat_holds_its_target():
    check_sampler(korean.Mirostat)
    random, sampler, surprises = np.random.default_rng(0), korean.Mirostat(tau=3), []
    sampler.start(np.zeros(0, int), 1)
    for logits in random.normal(0, 2, (1000, 1, 300)).astype(np.float32):
        chances = softmax(sampler.apply(logits))[0]
        token = random.choice(300, p=chances)
        sampler.observe(np.array([token]))
        surprises.append(-np.log2(chances[token]))
    assert np.mean(surprises) == pytest.approx(3, abs=0.2)


def test_train_sample_and_export(tmp_path, monkeypatch):
    def rnnchat(line):
        command = [sys.executable, "-m", "rnnchat.tui", *line.split(), "--json"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
        return json.loads(done.stdout.splitlines()[-1])

    monkeypatch.setenv("RNNCHAT_HOME", str(tmp_path))
    (tmp_path / "talk.smi").write_text(HEAD + CAPTIONS * 60, encoding="utf-8")
    rnnchat("train talk.smi --tokenizer jamo --name talk --epochs 60 --seed 0")
    assert rnnchat("export talk")["max_difference"] < 1e-3
    text = rnnchat("sample -m talk.onnx --sampler mirostat:tau=2 --seed 0")["text"]
    assert re.search("[가-힣]", text) and not re.search("[\u1100-\u11ff]", text)
    assert rnnchat("next 내일 -m talk")["predictions"][0]["text"] == " 걸을까"
