"""The examples and links of the README and of every page under docs/, as they stand."""

import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import unmix
from scipy.io import wavfile

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n((?s:.*?))^```|(?<=\n\n)((?:    .*\n)+)", re.MULTILINE)
# The other commands in the manual install, build or time the project.
COMMAND = re.compile(r"(\$ )?((\w+=\S+ )*(unmix|mkdir|cp) .*)")

# These have tests of their own, which look at the results too.
CHECKED = ("cleaning-eeg.md", "cohorts.md")


def shell(command, folder="."):
    define = f'unmix() {{ {shlex.quote(sys.executable)} -m unmix "$@"; }}'
    script = ["bash", "-c", f"set -eo pipefail; {define}; {command}"]
    done = subprocess.run(script, cwd=folder, check=False, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


@pytest.fixture(scope="session")
def readers_files(tmp_path_factory):
    """Stand-ins for the reader's own recordings, under the names that the pages give them."""
    folder = tmp_path_factory.mktemp("reader")
    shell("unmix demo -o demo", folder)
    for name in "s1/rest.edf", "s2/rest.edf", "recordings/a.edf", "recordings/c.edf":
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(folder / "demo/recording.edf", folder / name)
    shutil.rmtree(folder / "demo")

    rng = np.random.default_rng(0)
    voices = rng.normal(size=(32_000, 2)) * np.repeat(rng.random((40, 2)) ** 2, 800, axis=0)
    heard = voices + 0.6 * np.roll(voices[:, ::-1], 5, axis=0)
    wavfile.write(folder / "meeting.wav", 16_000, (heard / 10).astype(np.float32))
    return folder


@pytest.fixture
def follow(readers_files, tmp_path, monkeypatch):
    """Runs a page's examples in order, in a new folder, as one reader's session."""
    monkeypatch.chdir(shutil.copytree(readers_files, tmp_path / "reader"))
    monkeypatch.setenv("MPLBACKEND", "agg")

    def follow(page):
        text, names = page.read_text(encoding="utf-8"), {}
        for block in BLOCK.finditer(text):
            language, code = block[1] or "sh", block[2] or textwrap.dedent(block[3])
            if language in ("sh", "bash", "console"):
                for line in code.replace("\\\n", " ").splitlines():
                    if command := COMMAND.fullmatch(line):
                        shell(command[2])
            elif language == "python" and "__main__" in code:
                Path("example.py").write_text(code, encoding="utf-8")
                print(shell(f"{shlex.quote(sys.executable)} example.py"), end="")
            elif language == "python":
                # The blank lines make a traceback point at the page.
                above = "\n" * text.count("\n", 0, block.start(2))
                exec(compile(above + code, page, "exec"), names)  # noqa: S102

    return follow


@pytest.mark.parametrize("page", [p for p in PAGES if p.name not in CHECKED], ids=lambda p: p.name)
def test_examples_run(page, follow):
    follow(page)


def test_cleaning_eeg_removes_the_blinks(follow):
    follow(ROOT / "docs/cleaning-eeg.md")
    blinks = unmix.read("demo/truth.edf", "blinks").samples[:, 0]
    before, after = (
        np.corrcoef(blinks, unmix.read(path, "Fp1").samples[:, 0])[0, 1]
        for path in ("demo/recording.edf", "clean.edf")
    )
    assert abs(after) < 0.2 * before


def test_a_cohort_goes_on_past_a_bad_file(follow, capsys):
    pytest.importorskip("distributed")
    Path("recordings/b.edf").touch()
    follow(ROOT / "docs/cohorts.md")
    a, b, c = capsys.readouterr().out.splitlines()
    assert a.endswith("of 8 components are reliable") and "empty" in b and c[1:] == a[1:]
    shell("unmix separate recordings/c.edf -o out")
    ours, commands = unmix.load("recordings/c.json"), unmix.load("out/model.json")
    assert ours.components_ == pytest.approx(commands.components_, abs=1e-4)


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings
            ]


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"{page.name})" not in readme] == []
