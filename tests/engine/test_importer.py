import pickle
import sys
from importlib.machinery import PathFinder

import numpy  # noqa: F401 - It takes `open` when it is imported, before the recorder starts.
import pytest

from plymark.engine.hosting.dependencies import digest_files, source_paths
from plymark.engine.hosting.importer import dependencies_of, import_file


@pytest.fixture
def write(tmp_path, monkeypatch):
    def write(name, text=""):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    monkeypatch.setattr(sys, "path", list(sys.path))
    yield write
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in str(getattr(module, "__dict__", {}).get("__file__")):
            del sys.modules[name]


def test_the_files_that_really_ran_are_listed_even_if_imported_before(write):
    files = [
        write("main.py", "import os, numpy, a\nfrom pack import b"),
        write("a.py"),
        write("pack/__init__.py"),
        write("pack/b.py", "from . import c"),
        write("pack/c.py"),
    ]
    write("pack/unused.py")
    import_file(write("earlier.py", "import a, pack.b"))
    import_file(files[0])
    found = source_paths(dependencies_of(str(files[0])).digests())
    assert (found[0], sorted(found)) == (files[0], sorted(files))


def test_an_installed_module_brings_its_own_package_and_no_other(write):
    files = [write("site-packages/mine/bot.py", "import other"), write("site-packages/mine/__init__.py")]
    write("site-packages/other/__init__.py")
    import_file(files[0])
    assert source_paths(dependencies_of(str(files[0])).digests()) == files


def test_a_digest_follows_content_and_not_place(write):
    assert (
        digest_files([write("a", "x")]) == digest_files([write("b", "x")]) != digest_files([write("c", "y")])
    )


def test_a_file_is_imported_once_and_its_importers_get_the_same_classes(write):
    rules = import_file(path := write("my_rules.py", "class Nim: ..."))
    assert import_file(path) is rules
    assert import_file(write("my_bot.py", "from my_rules import Nim")).Nim is rules.Nim


def test_an_edit_to_a_sibling_is_seen_at_once(write):
    main = write("my_rules.py", "from my_size import SIZE")
    for size in (1, 2):
        write("my_size.py", f"SIZE = {size}")
        assert size == import_file(main).SIZE


def test_two_folders_files_of_one_name_do_not_mix(write):
    for folder in "aba":
        write(f"{folder}/my_size.py", f"SIZE = {folder!r}")
        assert folder == import_file(write(f"{folder}/my_rules.py", "from my_size import SIZE")).SIZE


@pytest.mark.parametrize("name", ["pickle.py", "my rules.v2.py"])
def test_an_awkward_name_hides_no_library_and_its_classes_pickle(write, name):
    module = import_file(write(name, "class Nim: ..."))
    assert sys.modules["pickle"] is pickle
    assert type(pickle.loads(pickle.dumps(module.Nim()))) is module.Nim


def test_a_file_in_a_package_imports_relatively(write):
    write("my_pack/__init__.py")
    write("my_pack/size.py", "SIZE = 3")
    assert import_file(write("my_pack/rules.py", "from .size import SIZE")).SIZE == 3


def test_a_process_that_inherits_the_path_finds_the_file_that_a_name_means_here(tmp_path):
    for folder in ("first", "second", "third"):
        (tmp_path / folder).mkdir()
        (path := tmp_path / folder / "namesake.py").write_text(f"FOLDER = {folder!r}")
        assert import_file(path).__name__ == "namesake"
        assert PathFinder.find_spec("namesake").origin == str(path.resolve())


def test_data_read_through_a_library_is_listed(write):
    data = [write("a.txt", "1 2"), write("b.bin", "12345678")]
    main = write(
        "my_data.py", f"import numpy\nnumpy.loadtxt({str(data[0])!r})\nnumpy.fromfile({str(data[1])!r})"
    )
    import_file(main)
    assert list(dependencies_of(str(main)).digests()) == [
        f"source:{main}",
        *(f"data:{file}" for file in data),
    ]
