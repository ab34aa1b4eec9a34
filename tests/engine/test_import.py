import json

import numpy as np
import pytest
import torch
from material import write
from torch import nn

from rnnchat.engine import ImportSettings, UserError, export, import_model, load

LETTERS = list("\n abcdefgh")


class Tutorial(nn.Module):
    def __init__(self, kind, embedding, layers, **options):
        super().__init__()
        self.lookup = nn.Embedding(10, embedding) if embedding else None
        self.core = kind(embedding or 10, 12, layers, **options)
        self.out = nn.Linear(12, 10)

    def forward(self, tokens):
        inputs = self.lookup(tokens) if self.lookup else torch.eye(10)[tokens]
        return self.out(self.core(inputs)[0])


@pytest.mark.parametrize(
    ("kind", "embedding", "layers", "options"),
    [
        (nn.LSTM, 12, 2, {}),
        (nn.GRU, 5, 1, {"bias": False}),
        (nn.RNN, 0, 3, {}),
        (nn.RNN, 4, 1, {"nonlinearity": "relu"}),
    ],
)
def test_same_logits(kind, embedding, layers, options):
    torch.manual_seed(0)
    network, tokens = Tutorial(kind, embedding, layers, **options), torch.randint(10, (20, 2))
    torch.save({"epoch": 3, "model": network.state_dict()}, "w.pt")
    settings = ImportSettings(nonlinearity=options.get("nonlinearity"))
    model = load(import_model("w.pt", write("v.json", json.dumps(LETTERS)), settings).name)
    logits, _ = model.core.runtime.run(tokens.numpy(), model.core.runtime.zero_state(2))
    assert np.abs(logits - network(tokens).detach().numpy()).max() < 1e-4
    assert len(model.sample("abz")) > 460 and model.next("ab")
    assert export(model.name).max_difference < 1e-4


@pytest.mark.parametrize(
    "vocabulary",
    [
        json.dumps({letter: id for id, letter in reversed(list(enumerate(LETTERS)))}),
        json.dumps(dict(enumerate(LETTERS))),
        "\\n\n" + "\r\n".join(LETTERS[1:]),
    ],
)
def test_vocabulary_forms(rnnchat, vocabulary):
    torch.save(Tutorial(nn.GRU, 4, 1).state_dict(), "w.pt")
    name = rnnchat.json("import", "w.pt", "--vocab", write("vocab", vocabulary))["name"]
    assert "Assumed the tokenizer char" in rnnchat.err
    assert load(name).record.vocabulary == LETTERS


def test_refusals():
    vocabulary = write("v.json", json.dumps(LETTERS[1:]))
    saved = {
        r"torch.save\(model.state_dict": Tutorial(nn.GRU, 4, 1),
        "holds no weights": nn.Linear(2, 2).state_dict(),
        "bidirectional": Tutorial(nn.GRU, 4, 1, bidirectional=True).state_dict(),
        "9 tokens and the model has 10": Tutorial(nn.GRU, 4, 1).state_dict(),
    }
    for message, content in saved.items():
        torch.save(content, "w.pt")
        with pytest.raises(UserError, match=message):
            import_model("w.pt", vocabulary)
    with pytest.raises(UserError, match="damaged"):
        import_model(write("w.pt", "not weights"), vocabulary)
