"""The manual is run as a reader would follow it: each page from the top, in an empty folder.

A `python` block is executed, and so is each `skittish` line of an `sh` block. A block whose first line is a comment
that names a file is saved as that file. Mark a block `py` or `shell` if it is slow or needs the reader's own files.
"""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import skittish as sk
from skittish.cli import main
from skittish.cli.app import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        language, code = block.groups()
        if named := re.match(r"# (\w+\.\w+)\n", code):
            Path(named[1]).write_text(code, encoding="utf-8")
        if language == "python":
            padding = "\n" * text.count("\n", 0, block.start(2))  # so that a traceback gives the page's own lines
            exec(compile(padding + code, page, "exec"), namespace)
        elif language == "sh":
            for arguments in re.findall(r"^skittish (.*)", code.replace("\\\n", ""), re.MULTILINE):
                result = CliRunner().invoke(main, shlex.split(arguments, comments=True), catch_exceptions=False)
                assert result.exit_code == 0, f"skittish {arguments}\n{result.output}"


@each_page
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in prose(PAGES[0])] == []


def test_the_reference_lists_every_public_name_and_command():
    reference = prose(ROOT / "docs/reference.md")
    names = [*sk.__all__, *(f"skittish {command}" for command in COMMANDS)]
    assert [name for name in names if not re.search(rf"`{name}\b", reference)] == []


def test_every_public_name_has_a_docstring():
    def written(name):  # dataclasses and named tuples make one up from their signature
        return not (getattr(sk, name).__doc__ or f"{name}(").startswith(f"{name}(")

    assert [name for name in sk.__all__ if not written(name)] == []
