"""Fills the page's template."""

import base64
import hashlib
import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

import jinja2

from ...engine.printable import printable
from ..charts.chart import Chart, heading_height
from ..charts.theme import THEMES, Theme
from ..contents import Section
from ..tables import Table, fitted_parts, label_pieces
from .board_shapes import SIGNS, picture

_PIXELS_PER_INCH = 96
_POINTS_PER_INCH = 72
_LETTERS_ON_PAPER = 100
"""The characters that fit across A4 or Letter paper, in the font of a printed table."""


def page_text(
    sections: Sequence[Section], charts: Sequence[Sequence[str]], notice: str, title: str = ""
) -> str:
    """Return the page's HTML. `charts` has the markup of each section's charts."""
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.tests["table"] = lambda block: isinstance(block, Table)
    environment.filters["picture"] = picture
    environment.filters["pieces"] = label_pieces
    environment.filters["paper_parts"] = lambda table: list(fitted_parts(table, _LETTERS_ON_PAPER))
    environment.globals["signs"] = SIGNS
    script = _source("page.js")
    return environment.get_template("page.html").render(
        sections=sections,
        charts=charts,
        notice=notice,
        title=title,
        palettes={name: _palette(theme) for name, theme in THEMES.items()},
        style=_source("page.css"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def chart_markup(chart: Chart, svg: bytes) -> str:
    """Return a light chart's SVG with the page's colours, so that it follows the reader's theme.

    Its heading is cropped, for the page to set at a size that can be read. A saved image has it.
    """
    variables = {colour: f"var(--{name})" for name, colour in _palette(THEMES["light"]).items()}
    root = ElementTree.fromstring(svg)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
        if element.tag == "g":
            element.attrib.pop("id", None)
        if style := element.get("style"):
            element.set(
                "style", re.sub("#[0-9a-f]{6}", lambda found: variables.get(found[0], found[0]), style)
            )
        element.text, element.tail = element.text if element.tag == "text" else None, None
    for parent in root.iter():
        parent[:] = [child for child in parent if child.tag not in ("metadata", "style")]
    whole, top = root.attrib["viewBox"], heading_height(chart) * _POINTS_PER_INCH
    *_, across, down = map(float, whole.split())
    root.attrib = {
        "viewBox": f"0 {top:g} {across:g} {down - top:g}",
        "data-whole": whole,
        "role": "img",
        "aria-label": printable(f"{chart.title}. {chart.note}"),
        "style": f"--width: {chart.width * _PIXELS_PER_INCH:.0f}px",
    }
    # Ids must be unique in the page, and the charts of two sections share theirs.
    prefix = "c" + hashlib.sha256(svg).hexdigest()[:6]
    for element in root.iter():
        for name in element.attrib.keys() & {"id", "href", "clip-path", "style"}:
            start = "^" if name == "id" else r"(?<=^#)|(?<=url\(#)"
            element.set(name, re.sub(start, prefix, element.attrib[name]))
    return ElementTree.tostring(root, encoding="unicode")


def _palette(theme: Theme) -> dict[str, str]:
    plain = {"paper": theme.paper, "ink": theme.ink, "muted": theme.muted, "rule": theme.rule}
    return plain | {f"colour-{number}": colour for number, colour in enumerate(theme.colours, 1)}


def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
