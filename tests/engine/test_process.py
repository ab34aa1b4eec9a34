import random

import numpy as np
import pytest
import torch
from material import story, write

from rnnchat.engine import TrainSettings, UserError, train


def settings_of_the_process():
    halved = torch.full((100_000,), torch.finfo(torch.float32).tiny) / 2
    random_states = torch.get_rng_state().tolist(), np.random.get_state()[1].tolist()
    flushed = int((halved.view(torch.int32) == 0).sum())
    return *random_states, random.getstate(), torch.get_num_threads(), flushed


@pytest.mark.parametrize("flush", [False, True])
def test_train_leaves_the_callers_settings_alone(flush):
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if flush else 2)
    torch.set_flush_denormal(flush)
    try:
        before = settings_of_the_process()
        train(write("a.txt", story(50)), TrainSettings(time=0.2, hidden=8))
        assert settings_of_the_process() == before
        with pytest.raises(UserError):
            train("missing.txt")
        assert settings_of_the_process() == before
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
