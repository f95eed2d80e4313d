import io

import pytest
from rich.console import Console

from plymark.bench import run
from plymark.engine import load_game
from plymark.oracle import load_oracle
from plymark.reports import figures
from plymark.reports.run.tables import caveats, run_blocks
from plymark.reports.solutions import solution_blocks
from plymark.reports.tables import Table, Verbatim, frame_rows, print_blocks, to_csv, to_markdown


def printed(blocks):
    console = Console(file=io.StringIO(), width=80)
    print_blocks(blocks, console)
    return console.file.getvalue()


@pytest.mark.parametrize(
    ("ms", "text"), [(0.0042, "4.2 µs"), (0.25, "250 µs"), (0.9996, "1.0 ms"), (69, "69 ms"), (1228, "1.2 s")]
)
def test_a_time_has_the_unit_that_suits(ms, text):
    assert figures.duration(ms) == text


def test_only_a_perfect_score_shows_as_100():
    assert [figures.percent(share) for share in (1, 0.99999, 0.00001, 0)] == ["100%", "99.9%", "0.1%", "0%"]


def test_users_text_stays_text():
    labels = ["[bold]x[/bold]", "a|b", "=1+1", "<script>", "$x_1$", "\x1b[2J"]
    result = run("shift-three", dict.fromkeys(labels, "random"), positions=5, jobs=1)
    terminal = printed(run_blocks(result))
    assert all(label in terminal for label in labels[:5])
    assert "\x1b" not in terminal + to_csv(frame_rows(result.summary))
    assert all(text in to_markdown(run_blocks(result)) for text in (r"a\|b", r"\<script\>", r"\$x\_1\$"))
    assert "\n'=1+1," in to_csv(frame_rows(result.summary))
    assert to_markdown(["# a", "1. b", Verbatim("```")]) == "\\# a\n\n1\\. b\n\n````\n```\n````\n"


def test_a_table_too_wide_comes_in_parts_with_every_figure_whole():
    figures_in_row = [f"{n}23.456%" for n in range(10, 30)]
    text = printed([Table("", ["agent", *map(str, range(20))], [["label " * 20, *figures_in_row]])])
    assert max(map(len, text.splitlines())) <= 80
    assert all(figure in text for figure in figures_in_row)


def test_a_failure_is_shown_with_its_position_and_cause():
    result = run("shift-three", {"mine": lambda position: 1 / 0}, positions=["d2"], jobs=1)
    text = " ".join(printed(run_blocks(result)).split())
    assert "mine: crash ×1, first at .../.../.x. ccc o 1" in text
    assert "ZeroDivisionError" in text


def test_latency_from_several_hosts_is_marked():
    result = run("shift-three", "random", positions=4, jobs=1)
    assert list(caveats(result)) == []
    result.agents[0].hosts[:] = ["a", "b"]
    assert "Latency mixes 2 hosts, so" in next(caveats(result))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("shift-three", ".../.../xxx ccc o", "The game is finished: x has won."),
        ("shift-three", "oxo/oxx/xox lcl o", "The game is finished: a draw."),
        ("connect-four", "121212434343565656", "W wins, D draws, L loses"),
    ],
)
def test_solve_says_how_things_stand(name, text, expected):
    game = load_game(name)
    position = game.parse(text)
    assert expected in printed(solution_blocks(game, position, load_oracle(game).solve(position)))
