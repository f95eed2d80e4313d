"""Files of positions, and `plymark.toml`."""

import bz2
import gzip
import lzma
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from plymark.bench import run
from plymark.bench.config import configured
from plymark.bench.inputs import positions as position_files
from plymark.bench.inputs.positions import read_positions
from plymark.bench.inputs.text import read_text
from plymark.engine import PlymarkError, load_game

GAME = load_game("shift-three")
A, B = ".../.../.x. ccc o 1", ".../.../.ox ccr o 3"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"# café\r\n\r\n  {A.upper()}  # the opening\r\nd2,d1,r1\r\n\r\n",
        f"{A}\r{B}\r",
        f"position\n{A}\nd2,d1,r1\n",
        f'id,Position,note\n1,{A},"two\nlines"\n,,\n2,"d2,d1,r1",\n',
        f"My positions;;\n\nid; POSITION ;note\n1;{A};a,b\n2;{B};\n",
        f"sep=\t\nposition\tvalue\n{A}\tloss\n{B}\n",
        f'{{"position": "{A}"}}\n\n{{"id": 2, "Position": "{B}"}}\n',
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text, encoding):
    (tmp_path / "f").write_bytes(text.encode(encoding))
    assert list(map(str, read_positions(tmp_path / "f", GAME))) == [A, B]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{A}\n\nx../.../... ccc o\n", "line 3: .*floats"),
        (f'id,position\n"1\n",{A}\n2,nonsense\n', "line 4: 'nonsense'"),
        ("id,position\n1,d2,d1\n", "line 2: it has 3 cells"),
        ("id,position\n1,\n", "line 2: its position cell is empty"),
        (f"position,position\n{A},{B}\n", "two columns"),
        (f"id,state\n1,{A}\n", "column named position"),
        (f'{{"position": "{A}"}}\n{{"position": \n', "line 2: not valid JSON"),
        ('{"state": "start"}\n', 'line 1: it needs one "position"'),
        ('[\n {\n  "position": "start"}\n]', "line 1: a JSON array"),
        ("# nothing\n", "holds no positions"),
        ("x" * 100_001, "line 1: longer than the limit"),
        (f'position,note\n{A},"open\n{B},b\n', "line 2: a quote is opened"),
    ],
    ids=range(12),
)
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, text, message):
    (tmp_path / "f").write_text(text)
    with pytest.raises(PlymarkError, match=message):
        read_positions(tmp_path / "f", GAME)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "cp1252"])
def test_text_that_looks_like_no_language_is_never_misread(tmp_path, encoding):
    @given(st.text("xo.|/ \n×·ø€…é", min_size=1), st.sampled_from([1, 400]))
    @example("…", 1)
    @example("|·", 1)
    @example("# coding: cp1252\né", 1)
    def holds(text, times):
        marks = {"utf-8": ["", "\ufeff"], "cp1252": [""]}.get(encoding, ["\ufeff"])
        for mark in marks:
            data = (mark + text * times).encode(encoding)
            # Such as `×·`, which is also one Hebrew letter in UTF-8.
            if encoding != "cp1252" or "\ufffd" in data.decode(errors="replace"):
                (tmp_path / "f").write_bytes(data)
                assert read_text(tmp_path / "f", 1) == text * times

    holds()


@pytest.mark.parametrize(
    ("data", "form"),
    [
        (b"\x89PNG\r\n\x1a\n\0", "a binary file"),
        ("ab".encode("utf-16-le"), "a binary file"),
        (b"PK\3\4\x14\0", "a ZIP archive or an Excel workbook"),
        (gzip.compress(b"start"), "a compressed file"),
        (bz2.compress(b"start"), "a compressed file"),
        (lzma.compress(b"start"), "a compressed file"),
        (b'<?xml version="1.0"?>', "XML"),
    ],
    ids=range(7),
)
def test_a_form_that_is_not_read_is_refused_by_its_name(tmp_path, data, form):
    (tmp_path / "mine.txt").write_bytes(data)
    with pytest.raises(PlymarkError, match=rf"mine\.txt is {form}"):
        read_positions(tmp_path / "mine.txt", GAME)


def test_too_many_lines_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(position_files, "MAX_LINES", 3)
    (tmp_path / "f").write_text("start\n" * 3)
    assert len(read_positions(tmp_path / "f", GAME)) == 3
    (tmp_path / "f").write_text("start\n" * 4)
    with pytest.raises(PlymarkError, match="limit of 3 lines"):
        read_positions(tmp_path / "f", GAME)


def test_finished_games_and_repeats_are_left_out_and_counted(tmp_path):
    (tmp_path / "f").write_text(f"{A}\nd2\n.../.../xxx ccc o\n{B}\n")
    suite = run(GAME, "random", positions=tmp_path / "f", jobs=1).suite
    assert (len(suite), suite.left_out) == (2, {"finished": 1, "repeated": 1})


@pytest.mark.parametrize("file", ["moves.csv", "suite.jsonl"])
def test_a_runs_own_files_give_its_positions(tmp_path, file):
    first = run(GAME, ["random", "easy"], positions=30, jobs=1, out=tmp_path)
    again = run(GAME, "random", positions=tmp_path / file, jobs=1)
    assert again.moves["move"].tolist() == first.moves["move"].tolist()[:30]


ROW = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Row:
    cells: str = "   "
    player: int = 0
    def outcome(self): return None if " " in self.cells else 0
    def moves(self): return [str(at) for at, cell in enumerate(self.cells) if cell == " "]
    def play(self, move):
        at = int(move)
        return Row(self.cells[:at] + MARKS[self.player] + self.cells[at + 1 :], 1 - self.player)
    def __str__(self): return self.cells
"""


@pytest.mark.parametrize("marks", ["XO", "-'", '",', "#\n"])
@pytest.mark.parametrize("file", ["moves.csv", "suite.jsonl"])
def test_they_do_so_whatever_positions_and_labels_hold(tmp_path, marks, file):
    (tmp_path / "row.py").write_text(f"MARKS = {marks!r}{ROW}")
    game = load_game(f"{tmp_path / 'row.py'}:Row")
    first = run(game, {"#1": "random"}, positions="all", jobs=1, out=tmp_path / "out")
    read = list(map(str, read_positions(tmp_path / "out" / file, game)))
    assert read == first.moves["position"].tolist() and len(read) == 10 and "   " in read


def test_pons_files_are_read_as_they_are(shared_data):
    for path in (shared_data / "connect-four").iterdir():
        expected = [line.split()[0] for line in path.read_text().splitlines()]
        assert list(map(str, read_positions(path, load_game("connect-four")))) == expected


def test_a_configuration_of_version_1_opens_whole():
    folder = Path(__file__).parents[2] / "formats" / "config-1"
    settings = configured("shift-three", folder / "plymark.toml")
    specs = settings.agents(None)
    assert [spec.label for spec in specs] == ["easy", "My bot[depth=2]", "My bot[depth=6]", "rival"]
    assert specs[1].target == str((folder / "bot.py").resolve())
    assert (specs[3].target, specs[3].options) == (("./engine", "--a flag"), {"go": "depth 6"})
    assert (settings.table["positions"], settings.settings().seed) == (3000, 7)


def test_flags_win_over_the_file_whose_paths_are_its_own(tmp_path):
    (tmp_path / "mine.txt").write_text(f"{A}\n{B}\n")
    config = tmp_path / "plymark.toml"
    config.write_bytes(
        '\ufeff[games.Shift-Three]\r\nPositions = "mine.txt"\r\nseed = 3\r\njobs = 1\r\nsample = "won"\r\n'
        '[games.Shift-Three.agents]\r\neasy = "negamax:depth=1"\r\n'.encode()
    )
    filed = run("shift-three", config=config).to_dict()
    assert (filed["seed"], filed["suite"]["positions"], filed["agents"][0]["spec"]) == (
        3,
        2,
        "negamax:depth=1",
    )
    flagged = run("shift-three", ["random", "easy"], positions=5, seed=0, config=config).to_dict()
    assert (flagged["seed"], flagged["suite"]["positions"], flagged["suite"]["sample"]) == (0, 5, "won")
    assert [agent["spec"] for agent in flagged["agents"]] == ["random", "negamax:depth=1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2", "upgrade"),
        ("[games.shift-three\n", "not valid TOML.*line 1"),
        ("positions = 5", "belongs under a game's heading"),
        ("[game.qubic]", "Did you mean games"),
        ("[games.shift-tree]", "Did you mean shift-three"),
        ("[games.qubic]\nposition = 5", "Did you mean positions"),
        ("[games.qubic]\nseed = true", "`seed` in .* must be a whole number"),
    ],
)
def test_a_bad_configuration_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "plymark.toml").write_text(text)
    with pytest.raises(PlymarkError, match=message):
        configured("shift-three", tmp_path / "plymark.toml")


def test_a_file_of_positions_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr("plymark.bench.suites.request.file_digest", lambda path: pytest.fail("It was read."))
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(position_files.MAX_MEGABYTES * 1_000_000 + 1)
    with pytest.raises(PlymarkError, match="larger than the limit"):
        run("shift-three", ["random"], positions=tmp_path / "huge.txt")
