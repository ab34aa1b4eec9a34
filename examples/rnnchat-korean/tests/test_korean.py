import json
import re
import subprocess
import sys

import numpy as np
import pytest

from rnnchat.plugins import UserError, check_sampler, check_source, check_tokenizer, softmax

korean = pytest.importorskip("rnnchat_korean", reason="pip install ./examples/rnnchat-korean")

PC = """산책 모임 님과 카카오톡 대화
저장한 날짜 : 2026-03-05 21:10:02

--------------- 2026년 3월 4일 수요일 ---------------
나님이 들어왔습니다.
[가] [오후 3:04] 내일 걸을까
[나] [오후 3:05] 좋아
몇 시에?
[가] [오후 3:06] 사진
[가] [오후 3:06] 일곱 시 : 공원 앞
"""
PHONE = """산책 모임 카카오톡 대화
저장한 날짜 : 2026년 3월 5일 오후 9:10

2026년 3월 4일 수요일
{0}: 나님이 들어왔습니다.
{0}, 가 : 내일 걸을까
{0}, 나 : 좋아
몇 시에?
{0}
{0}, 가 : 이모티콘
{0}, 가 : 일곱 시 : 공원 앞
"""
STAMPS = ["2026년 3월 4일 오후 3:04", "2026. 3. 4. 오후 3:04", "2026. 3. 4. 15:04"]


@pytest.mark.parametrize("export", [PC, *map(PHONE.format, STAMPS)])
def test_every_form_gives_the_same_talk(tmp_path, export):
    path = tmp_path / "talk.txt"
    path.write_text(export, encoding="utf-8-sig", newline="\r\n")
    talk = "".join(piece.text for piece in check_source(korean.KakaoTalk(), path))
    assert talk == "가: 내일 걸을까\n나: 좋아\n몇 시에?\n가: 일곱 시 : 공원 앞\n"
    assert [one.text for one in check_source(korean.KakaoTalk("나"), path)] == ["좋아\n몇 시에?"]
    with pytest.raises(UserError, match="가, 나"):
        check_source(korean.KakaoTalk("다"), path)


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
    (tmp_path / "talk.txt").write_text(PC + PC.partition("니다.\n")[2] * 30, encoding="utf-8")
    rnnchat("train talk.txt --tokenizer jamo --name talk --epochs 60 --seed 0")
    assert rnnchat("export talk")["max_difference"] < 1e-3
    text = rnnchat("sample -m talk.onnx --sampler mirostat:tau=2 --seed 0")["text"]
    assert re.search("[가-힣]", text) and not re.search("[\u1100-\u11ff]", text)
    assert rnnchat("next 내일 -m talk")["predictions"][0]["text"] == " 걸을까"
