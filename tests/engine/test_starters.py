import pytest
from material import ROOT

from rnnchat.engine import Conversation, Sampling, list_models, load, load_classifier
from rnnchat.engine.language.replies import fit


def test_each_is_small_and_credited():
    starters = list_models()
    assert (
        len(starters) == 5 and sum(f.stat().st_size for f in (ROOT / "assets").rglob("*")) <= 45e6
    )
    notice = (ROOT / "NOTICE").read_text("utf-8").splitlines()
    assert all(model.credits and model.name in notice for model in starters)


@pytest.mark.parametrize(
    ("command", "starter"),
    [
        (("sample",), "shakespeare"),
        (("next", "I want to"), "english"),
        (("next", "나는 오늘"), "korean"),
        (("classify", "so good"), "english-sentiment"),
        (("classify", "정말 좋아요"), "korean-sentiment"),
    ],
)
def test_the_script_picks_the_starter(rnnchat, command, starter):
    assert rnnchat(*command).strip()
    assert f"starter model {starter}." in rnnchat.err


@pytest.mark.parametrize(
    ("language", "text", "label"),
    [
        ("english", "The soup was not good.", "negative"),
        ("english", "Not bad at all!", "positive"),
        ("english", "It looks nice, but it broke in a week.", "negative"),
        ("english", "The wait was long but the food was wonderful.", "positive"),
        ("korean", "정말 재미있게 봤어요", "positive"),
        ("korean", "하나도 재미없다", "negative"),
        ("english", "The train leaves from platform 4", "neutral"),
        ("english", "1 star", "negative"),
        ("english", "👍", "positive"),
        ("english", "Got it today :(", "negative"),
        ("english", "Das Produkt ist sehr gut und kam schnell an", None),
        ("english", "asdf qwer zxcv", None),
        ("korean", "배송이 빠르고 포장이 꼼꼼해요", "positive"),
        ("korean", "택배는 목요일에 왔습니다", "neutral"),
        ("korean", "별 1개", "negative"),
        ("korean", "ㅁㄴㅇㄹ 뷁쉛꿻", None),
        ("korean", "ㅁ너라ㅣ먼ㅇ리ㅏㅓ", None),
        ("korean", "완전유용함", "positive"),
        ("korean", "개좋아!!!!", "positive"),
        ("korean", "최고의 OTT", "positive"),
        ("korean", "This is great", None),
    ],
)
def test_sentiment(language, text, label):
    assert load_classifier(f"{language}-sentiment").classify(text).label == label


def test_credit_follows_an_export(rnnchat):
    rnnchat("export", "korean", "--int8")
    assert "CC BY-SA" in str(rnnchat.json("models", "korean-int8.onnx")["credits"])


@pytest.mark.parametrize(
    ("line", "fitting", "jarring"),
    [
        ("I'm stressed.", "I'm sorry. I hope you feel better soon.", "I'm glad! Tell me about it."),
        ("I'm bored", "Oh no.", "That's good!"),
        ("We won the game!", "That's great!", "That's terrible!"),
    ],
)
def test_an_english_reply_keeps_to_the_mood(line, fitting, jarring):
    talk = Conversation(load("english"))
    assert fit(talk.model.core, talk.cue(talk.begin(line)), [jarring, fitting]).argmax() == 1


def test_a_new_subject_is_answered_without_the_talk_and_a_follow_up_with_it():
    def share_of_talk(line):
        talk = Conversation(load("english"))
        talk.recall("Do you like music?", "I love music.")
        contexts = talk.cue(talk.begin(line)).contexts
        assert sum(context.share for context in contexts) == pytest.approx(1)
        return sum(context.share for context in contexts if context.after)

    assert share_of_talk("My car broke down") < 0.5 < share_of_talk("What kind of music?")


@pytest.mark.parametrize(
    "line", ["", "Hello \ud800 there", "a\0b", "👍", "so long " * 500], ids=range(5)
)
def test_any_line_gets_a_reply(line):
    talk = Conversation(load("english"))
    assert talk.say("Hi", Sampling(seed=0)) and talk.say(line, Sampling(seed=0))
