import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Else each of the many processes spins up threads for matrices that it never multiplies.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

ROOT = Path(__file__).parent.parent


@pytest.fixture(autouse=True)
def forget_scratch_folder(request):
    """Loaded rules stay in `sys.path` and `sys.modules`, where a later test would take them for its own."""
    before = set(sys.modules)
    scratch = request.getfixturevalue("tmp_path") if "tmp_path" in request.fixturenames else None
    yield
    if scratch:
        sys.path[:] = [entry for entry in sys.path if not Path(entry).is_relative_to(scratch)]
        for name in set(sys.modules) - before:
            if Path(getattr(sys.modules[name], "__dict__", {}).get("__file__") or "").is_relative_to(scratch):
                del sys.modules[name]


@pytest.fixture(scope="session")
def shared_data():
    """Outside truth, which lies beside the checkout and is no part of it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the outside data is not here")
    return folder


@pytest.fixture
def plymark(tmp_path):
    """Runs the real command in a scratch folder, and checks its exit status."""

    def command(*args, status=0, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "plymark.cli", *map(str, args)],
            cwd=tmp_path,
            env={**os.environ, "COLUMNS": "80", **(env or {})},
            capture_output=True,
            encoding="utf-8",
            stdin=subprocess.DEVNULL,
            timeout=300,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return command


@pytest.fixture(scope="module")
def browser():
    """The system's Chromium. Playwright holds an event loop while open, so it closes with the module."""
    from playwright.sync_api import sync_playwright

    found = [
        os.environ.get("CHROMIUM"),
        *map(shutil.which, ("chromium", "chromium-browser", "google-chrome")),
    ]
    if not any(found):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH, nor in CHROMIUM")
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    # Else each new window renders toolbar pages of its own, which takes a third of a test's time.
    quiet.append(
        "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,"
        "WebUIReloadButton,PreloadTopChromeWebUI,SpareRendererForSitePerProcess"
    )
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=next(filter(None, found)), args=quiet)
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A page that fails the test on a console error, or on a request to anywhere but this machine."""
    context = browser.new_context()
    page, faults = context.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))

    def is_outside(url):
        return urlsplit(url).hostname not in (None, "127.0.0.1", "localhost")

    context.route(is_outside, lambda route: (faults.append(route.request.url), route.abort()))
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def eager_workers(monkeypatch):
    """Workers start for any work at all, where `jobs` is above 1."""
    monkeypatch.setattr("plymark.bench.execution.pool.START_SECONDS", 0)
