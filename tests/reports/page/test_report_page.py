"""The report in Chromium. The `page` fixture fails on a console error or a request to the outside."""

import shutil
from pathlib import Path

import pytest

from plymark.bench import run
from plymark.bench.commands.run.mistakes import find_mistakes
from plymark.engine import load_game
from plymark.reports import report
from plymark.reports.run.commands import run_command
from plymark.reports.run.gallery import plainest


@pytest.fixture(scope="module")
def address(hostile_report, tmp_path_factory):
    """The file alone, as it would be mailed."""
    return Path(shutil.copy(hostile_report, tmp_path_factory.mktemp("mail"))).as_uri()


def column(page, number):
    return page.locator("table").first.locator(f"td:nth-child({number})").all_inner_texts()


def test_the_page_has_its_parts_in_order_and_labels_stay_text(page, address, hostile):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    assert requests == [address]
    parts = ["Findings", "Failed moves", "Results", "Charts", "Mistakes", "Method"]
    assert page.locator("h2").all_inner_texts() == parts
    assert "points to a bug" in page.locator(".alarming").last.inner_text()
    assert column(page, 1)[:2] == ["<script>alert(1)</script>", "=1+1"]
    in_chart = page.locator("[data-chart=quality-by-agent] text").all_text_contents()
    assert {"<script>alert(1)</script>", r"$x_1$ \frac{", "a|b[depth=1]"} <= set(in_chart)
    assert (page.locator("script").count(), page.locator("img, .failures b").count()) == (1, 0)
    assert hostile.manifest.versions["numba"] in page.locator(".method").inner_text()


def test_the_table_sorts_by_value_with_mouse_and_keyboard(page, address, hostile):
    page.goto(address)
    table = page.locator("table").first
    table.get_by_role("button", name="optimal", exact=True).click()
    shares = [float(text[:-1]) for text in column(page, 2)]
    assert shares == sorted(shares) and shares[0] == 0
    page.keyboard.press("Enter")
    assert [float(text[:-1]) for text in column(page, 2)] == shares[::-1]

    cells = ["2.0 s", "–", "950 µs", "1,200 ms", "4.1 ms", "12 µs", "30 ms", "1.0 ms"]
    table.locator("td:nth-child(2)").evaluate_all(
        "(all, texts) => all.forEach((td, at) => td.textContent = texts[at])", cells
    )
    page.keyboard.press("Enter")
    assert column(page, 2) == ["12 µs", "950 µs", "1.0 ms", "4.1 ms", "30 ms", "1,200 ms", "2.0 s", "–"]


def test_the_charts_follow_the_readers_theme(page, address):
    page.goto(address)
    title = page.locator("svg text", has_text="Quality of each agent")
    fills = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        fills.append(title.evaluate("text => getComputedStyle(text).fill"))
    assert fills == ["rgb(27, 31, 36)", "rgb(236, 239, 243)"]
    lost = "all => all.filter(use => !document.querySelector(use.getAttribute('href'))).length"
    assert page.locator("use").count() > 20 and page.locator("use").evaluate_all(lost) == 0


def test_nothing_is_wider_than_a_phone(page, address):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(address)
    page.locator("details").evaluate_all("all => all.forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def shift_three_place(move, board):
    """Among a board's cells and arrows, which run five to a row."""
    number = int(move[1])
    if move[0] == "d":
        return 5 * (board[:, number - 1].tolist().count(0) - 1) + number
    return 5 * (3 - number) + 4 * (move[0] == "r")


def qubic_place(move, board):
    return sum((int(digit) - 1) * step for digit, step in zip(move, (16, 4, 1), strict=True))


def connect_four_place(move, board):
    return 7 * (board[:, int(move) - 1].tolist().count(0) - 1) + int(move) - 1


@pytest.mark.parametrize(
    ("name", "place", "labels"),
    [
        ("shift-three", shift_three_place, {"d1", "d2", "d3"}),
        ("qubic", qubic_place, {"Layer 4", *"1234", "A move is its layer, row and column."}),
        ("connect-four", connect_four_place, set("1234567")),
    ],
)
@pytest.mark.slow
def test_a_board_shows_its_coordinates_the_marks_and_the_moves(page, tmp_path, name, place, labels):
    result = run(name, "random", positions=20, jobs=1)
    page.goto(report(result, tmp_path, images=[]).as_uri())
    shown = plainest(find_mistakes(result)["random"], 6)
    for mistake, card in zip(shown, page.locator(".example").all(), strict=True):
        solution = mistake.solution
        board = load_game(name).parse(solution.position).board
        classes = card.locator(".board :is(.cell, .arrow)").evaluate_all(
            "all => all.map(each => [...each.classList])"
        )
        marks = [("x" in each) + 2 * ("o" in each) for each in classes if "cell" in each]
        assert marks == board.ravel().tolist()
        for kind, moves in (("played", [mistake.move]), ("optimal", solution.optimal)):
            lit = {at for at, each in enumerate(classes) if kind in each}
            assert lit == {place(move, board) for move in moves}
        assert labels <= set(card.locator(".board text").all_text_contents())
        command = run_command(result.manifest, result.manifest.specs[0], solution.position)
        assert card.locator(".reproduce code").inner_text() == command
