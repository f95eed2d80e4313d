"""A PyTorch model that was left in training mode is graded in evaluation mode."""

import pytest

from plymark.bench import run

SOURCE = """
import torch

class Bot:
    def __init__(self):
        self.model = torch.nn.Sequential(torch.nn.BatchNorm1d(1), torch.nn.Dropout(0.5))

    def choose_batch(self, positions):
        values = self.model(torch.full((len(positions), 1), 0.5))
        return [{"move": each.moves()[0], "value": value} for each, value in zip(positions, values)]
"""


@pytest.mark.parametrize("batch", [1, 8])
def test_a_file_is_graded_without_dropout_and_told_so(tmp_path, caplog, batch):
    pytest.importorskip("torch")
    (tmp_path / "net.py").write_text(SOURCE)
    moves = run("shift-three", f"{tmp_path}/net.py:Bot", positions=16, batch=batch).moves
    assert list(moves["predicted_value"]) == pytest.approx([0.5] * 16, abs=1e-4)
    assert caplog.text.count("training mode") == 1


def test_a_training_loop_gets_its_model_back_as_it_was():
    pytest.importorskip("torch")
    exec(SOURCE, names := {})
    bot = names["Bot"]()
    bot.model[1].eval()
    moves = run("shift-three", bot, positions=16).moves
    assert list(moves["predicted_value"]) == pytest.approx([0.5] * 16, abs=1e-4)
    assert [layer.training for layer in bot.model.modules()] == [True, True, False]
    assert bot.model[0].num_batches_tracked == 0
