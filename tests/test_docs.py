"""The manual's examples do what it says, and its links lead somewhere."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from kugiri.cli.main import kugiri

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "README.ja.md"])
def test_the_readmes_python_finds_its_two_topics(page, capsys):
    exec(blocks(page, "python")[0], names := {})
    assert len(names["event"].segments) == 2
    assert "野球" in capsys.readouterr().out


def test_the_librarys_example_runs(capsys):
    exec(blocks("docs/usage.md", "python")[0], {})
    assert "'post_id': '42'" in capsys.readouterr().out


def test_the_readme_shows_what_the_command_prints(monkeypatch):
    monkeypatch.chdir(ROOT)
    command, _, shown = blocks("README.md", "console")[0].partition("\n")
    assert CliRunner().invoke(kugiri, command.split()[2:]).stdout.startswith(shown.removesuffix("…\n"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
