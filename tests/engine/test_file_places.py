"""What depends on where the engine's files lie, and would break silently if they moved."""

from pathlib import Path

import pytest

from plymark import engine
from plymark.engine.adapters.versions import check_in_another_process
from plymark.engine.enumeration import table_cache
from plymark.engine.errors import quoted
from plymark.engine.registry import load_rules
from plymark.engine.validation.faults import FaultError, explain


def test_a_cached_table_depends_on_all_the_code_that_makes_one():
    assert Path(engine.__file__).parent == table_cache._ENGINE


def test_an_error_is_placed_in_the_users_file_even_when_raised_in_ours():
    with pytest.raises(TypeError) as caught:
        quoted(None)
    assert "(test_file_places.py, line" in explain("play()", caught.value)


def test_the_second_process_really_plays_the_game(tmp_path):
    (path := tmp_path / "by_process.py").write_text(
        "import os\n"
        "class Game:\n"
        "    player = 0\n"
        "    def moves(self): return []\n"
        "    def play(self, move): ...\n"
        "    def outcome(self): return 0\n"
        "    def __str__(self): return str(os.getpid())\n"
    )
    with pytest.raises(FaultError, match="in a second one"):
        check_in_another_process(load_rules(str(path)))
