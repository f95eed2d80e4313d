"""The network in `examples/networks`."""

import importlib
from pathlib import Path

import numpy as np
import pytest

from plymark.bench import dataset, run

EXAMPLE = Path(__file__).parents[4] / "examples" / "networks"


@pytest.fixture
def example(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(EXAMPLE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    return importlib.import_module


def test_its_gradients_are_those_of_the_losses_that_a_run_reports(example):
    module = example("network")
    network, data = module.Network(), dataset("connect-four", positions=30, sample="balanced")
    network.weights = [each.astype(float) for each in network.weights]
    gradients = network.gradients(module.encode(data.boards, data.players), data.optimal, data.values)

    def loss(step):
        moved = module.Network()
        moved.weights = [each + step * slope for each, slope in zip(network.weights, gradients, strict=True)]
        figures = run("connect-four", moved, positions=30, sample="balanced").summary.iloc[0]
        return figures.cross_entropy + figures.value_error

    squared = sum(np.sum(each**2) for each in gradients)
    assert (loss(1e-4) - loss(-1e-4)) / 2e-4 == pytest.approx(squared, rel=0.01)


@pytest.mark.slow
def test_it_learns_and_draws_its_curve(example, tmp_path):
    example("train").main(positions=1500, epochs=3, tests=150)
    assert (tmp_path / "learning-curve.png").read_bytes().startswith(b"\x89PNG")
    swept = {"sweep": "ckpt=nets/*.npz", "sample": "balanced", "positions": 600}
    first, *_, last = run("connect-four", f"{EXAMPLE / 'network.py'}:Network", **swept).agents
    assert last.policy_mass > first.policy_mass + 0.01
    assert last.value_error < last.value.all.constant_error < first.value_error
