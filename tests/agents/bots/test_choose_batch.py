"""`choose_batch` in a process of its own, and PyTorch's generator."""

import pytest

from plymark.agents.protocol import Status

FAULTY_PYTHON = """
import os, time
def choose_batch(positions):
    texts = [str(each) for each in positions]
    if "71" in texts: raise KeyError("seven")
    if "72" in texts: os._exit(3)
    if "73" in texts: time.sleep(600)
    if "74" in texts: return []
    return [{"75": "9", "76": {"policy": [float("nan")] * 7}}.get(text, text[0]) for text in texts]
"""
FAULTY_JAVASCRIPT = """
async function chooseBatch(positions) {
  const texts = positions.map((each) => each.text);
  if (texts.includes("71")) throw new Error("seven");
  if (texts.includes("72")) process.exit(3);
  while (texts.includes("73"));
  if (texts.includes("74")) return [];
  return texts.map((text) => ({ 75: "9", 76: { policy: new Float32Array(7).fill(NaN) } })[text] ?? text[0]);
}
"""
FAULTS = {"71": "crash", "72": "crash", "73": "timeout", "74": "crash", "75": "illegal", "76": "illegal"}


@pytest.mark.parametrize(
    ("file", "source"), [("a.py", FAULTY_PYTHON), ("a.js", FAULTY_JAVASCRIPT)], ids=["py", "js"]
)
@pytest.mark.slow
def test_a_failure_in_a_batch_costs_only_its_own_move(start, write, four, file, source):
    bot = start(write(file, source), timeout=0.4)
    for fault, status in FAULTS.items():
        lines = [fault, "1"] if fault in ("72", "73") else [*"12345", fault, *"61"]
        replies = list(bot.choose_together([(four.parse(line), 0) for line in lines]))
        assert [reply.status for reply in replies] == [FAULTS.get(line, "ok") for line in lines], status
        assert [reply.move for reply in replies if reply.status is Status.OK] == [
            each for each in lines if each != fault
        ]
    assert "seven" in bot.choose(four.parse("71"), 0).detail
    assert "an answer for each position" in bot.choose(four.parse("74"), 0).detail
    asked = [(four.parse(line), 0) for line in ["1", "2", "76", "3", "4"] * 3]
    assert [reply.move for reply in bot.choose_each(asked)] == ["1", "2", "", "3", "4"] * 3


BOTH = """
def choose(position): return "1"
def other(position): return "2"
def choose_batch(positions): return ["3"] * len(positions)
class Bot:
    def __init__(self, move=4): self.move = str(move)
    def __call__(self, tensor): raise AssertionError
    def choose_batch(self, positions): return [self.move] * len(positions)
class Unfit:
    def choose(self, position): return "5"
    def choose_batch(self, tensors, masks): pass
"""
BOTH_JS = """
function choose() { return "1"; }
function other() { return "2"; }
function choose_batch(positions) { return positions.map(() => ({ policy: [[0, 0, 1, 0, 0, 0, 0]] })); }
class Bot { chooseBatch(positions) { return positions.map(() => "4"); } }
"""


@pytest.mark.parametrize(
    ("file", "name", "alone", "together"),
    [
        ("a.py", "", "1", "3"),
        ("a.py", "other", "2", "2"),
        ("a.py", "choose_batch", "3", "3"),
        ("a.py", "Bot", "4", "4"),
        ("a.py", "Unfit", "5", "5"),
        ("a.js", "choose", "1", "3"),
        ("a.js", "other", "2", "2"),
        ("a.js", "choose_batch", "3", "3"),
        ("a.js", "Bot", "4", "4"),
    ],
)
def test_which_function_answers(start, write, four, caplog, file, name, alone, together):
    bot = start(write(file, BOTH if file == "a.py" else BOTH_JS), name)
    assert bot.choose(four.start(), 0).move == alone
    assert [reply.move for reply in bot.choose_together([(four.start(), 0)] * 2)] == [together] * 2
    assert ("choose_batch" in caplog.text) == name.startswith("Un")


def test_pytorch_is_seeded_as_it_is_imported_and_before_each_move(start, write, four):
    write("torch.py", "seeds = []\nmanual_seed = seeds.append")
    source = "import torch\nfirst = len(torch.seeds)\n"
    source += 'def choose(position): return {"move": "1", "depth": first, "nodes": torch.seeds[-1]}'
    bot = start(write("net.py", source))
    replies = [bot.choose(four.start(), seed) for seed in (7, 2**64 + 9)]
    assert [(reply.depth, reply.nodes) for reply in replies] == [(1, 7), (1, 9)]
