"""The page on paper, on a phone, and in the hands of somebody who wants its pictures."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from plymark.bench import match
from plymark.reports.charts.theme import THEMES
from plymark.reports.contents import Section, Sentence
from plymark.reports.match.tables import pairings_table
from plymark.reports.page.template import page_text
from plymark.reports.tables import Table

PHONE = {"width": 390, "height": 800}
needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")


def show_tables(page, tables, folded=()):
    page.goto("about:blank")
    page.set_content(page_text([Section("", "Game: study", [], tables, [], {}, {}, folded)], [[]], "", ""))


def figures_table(title, rows, columns, labels=1):
    cells = [[f"r{row}c{column}x" for column in range(columns)] for row in range(rows)]
    names = [f"negamax:depth={each},nodes=100000" for each in range(labels)]
    header = [*["agent"] * labels, *(f"h{column}x" for column in range(columns))]
    return Table(title, header, [[*names, *row] for row in cells], labels)


def printed(page):
    """The words of each sheet of A4."""
    done = subprocess.run(
        ["pdftotext", "-layout", "-", "-"], input=page.pdf(format="A4"), capture_output=True, check=True
    )
    return [sheet.split() for sheet in done.stdout.decode().split("\f")[:-1]]


@needs_poppler
def test_every_column_prints_under_its_heading_even_of_a_folded_table(page):
    table = figures_table("Wide", rows=40, columns=30)
    show_tables(page, [], folded=[table])
    sheets = printed(page)
    assert {cell for row in table.rows for cell in row[1:]} <= {word for sheet in sheets for word in sheet}
    for sheet in sheets:
        assert {f"h{column}x" for column in re.findall(r"c(\d+)x", " ".join(sheet))} <= set(sheet)


@needs_poppler
def test_no_heading_is_left_at_the_foot_of_a_sheet(page):
    show_tables(page, [figures_table("Heading", rows=1 + number % 3, columns=1) for number in range(90)])
    sheets = printed(page)
    assert len(sheets) > 5 and not {sheet[-1] for sheet in sheets} & {"Heading", "h0x", "Results"}


@needs_poppler
def test_a_study_prints_with_all_its_columns_and_mistakes(page, hostile_report):
    page.goto(hostile_report.as_uri())
    words = [word for sheet in printed(page) for word in sheet]
    assert {"worst", "nodes"} <= set(words) and page.locator("details:not([open]) .example").count() > 0
    assert words.count("Reproduce") == page.locator(".reproduce").count()


@pytest.mark.parametrize("labels", [1, 2])
def test_on_a_phone_the_names_stay_in_sight_and_whole_as_a_table_scrolls(page, labels):
    page.set_viewport_size(PHONE)
    show_tables(page, [figures_table("", rows=1, columns=9, labels=labels)])
    page.locator(".scrolls").evaluate(
        "box => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
    )
    page.locator(".scrolls").evaluate("box => box.scrollLeft = 9999")
    row = page.locator(".scrolls td")
    edge = 0
    for cell in [*row.all()[:labels], row.last]:
        box = cell.bounding_box()
        assert edge - 1 <= box["x"] and (edge := box["x"] + box["width"]) <= PHONE["width"]
    lines = """cell => [...cell.childNodes].filter(node => node.data).map(node => {
        const range = new Range();
        range.selectNode(node);
        return [node.data, range.getClientRects().length];
    })"""
    assert row.first.evaluate(lines) == [["negamax:", 1], ["depth=0,", 1], ["nodes=100000", 1]]


def test_on_a_phone_a_chart_fits_its_caption_can_be_read_and_it_enlarges(page, hostile_report):
    page.set_viewport_size(PHONE)
    page.goto(hostile_report.as_uri())
    figure = page.locator("[data-chart=quality-by-agent]")
    caption = figure.locator("figcaption .aside")
    assert "80 positions" in caption.inner_text()
    assert caption.evaluate("words => parseFloat(getComputedStyle(words).fontSize)") >= 13
    assert figure.locator("svg").bounding_box()["width"] <= PHONE["width"]
    figure.get_by_role("button", name="Enlarge").click()
    assert figure.locator("svg").bounding_box()["width"] > 600


def test_elo_and_small_chances_sort_by_value(page):
    columns = {
        "Elo": ("-∞", "-120", "+35", "+∞"),
        "range": ("-∞ to -3", "-20 to +∞", "-9 to +1", "+4 to +90"),
        "chance": ("0", "9.0e-08", "0.000002", "1"),
    }
    for heading, ordered in columns.items():
        show_tables(page, [Table("", [heading], [[ordered[at]] for at in (2, 0, 3, 1)], labels=0)])
        page.locator("th").click()
        assert tuple(page.locator("td").all_inner_texts()) == ordered


def test_a_matchs_forfeits_sort_by_number(page, bots):
    result = match("shift-three", ["random", f"{bots}:flaky"], games=20, jobs=1)
    show_tables(page, [pairings_table(result)])
    table = page.locator("table").first
    table.locator("th").last.click()
    table.locator("th").last.click()
    forfeits = sorted((each.failures.second for each in result.manifest.pairings), reverse=True)
    assert list(map(int, table.locator("td:last-child").all_inner_texts())) == forfeits and forfeits[0]


def test_a_chart_and_a_board_can_be_saved_as_images(page, hostile_report):
    page.goto(hostile_report.as_uri())

    def saved(figure, kind):
        with page.expect_download() as download:
            figure.get_by_role("button", name=kind).click()
        return download.value.path()

    for selector, words in (
        ("[data-chart=quality-by-agent]", "Quality of each agent"),
        (".example figure", "d1"),
    ):
        figure = page.locator(selector).first
        assert words in ElementTree.parse(saved(figure, "SVG")).getroot().itertext()
        with saved(figure, "PNG").open("rb") as file:
            pixels = imread(file)[..., :3]
        for colour in (THEMES["light"].paper, THEMES["light"].main, THEMES["light"].warm):
            assert (np.abs(pixels - to_rgb(colour)).max(axis=2) < 0.01).sum() > 100


def test_on_a_phone_a_sentence_breaks_no_flag_and_a_long_label_only_at_its_punctuation(page):
    page.set_viewport_size(PHONE)
    texts = [
        f"{'i' * count} --openings /some/folder/bots/leftmost_player_version_two.py:choose"
        for count in range(70)
    ]
    page.set_content(
        page_text([Section("", "Game", list(map(Sentence, texts)), [], [], {}, {})], [[]], "", "")
    )
    broken = """(items, words) => items.flatMap(item => words.filter(word => {
        const walker = document.createTreeWalker(item, NodeFilter.SHOW_TEXT);
        while (walker.nextNode() && !walker.currentNode.data.includes(word));
        const range = new Range(), at = walker.currentNode.data.indexOf(word);
        range.setStart(walker.currentNode, at);
        range.setEnd(walker.currentNode, at + word.length);
        return range.getClientRects().length > 1;
    }))"""
    assert (
        page.locator("li").evaluate_all(broken, ["--openings", "player", "version", "two.py", "choose"]) == []
    )
