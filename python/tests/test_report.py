"""The report, as a user meets it in headless Chromium."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import unmix

HOSTILE = ["<img src=x onerror=alert(1)>", "</script><script>alert(2)</script>", "\"'&amp;", "Cz"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens a report, and fails the test if the page logs, throws, alerts or loads anything."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, events = context.new_page(), []
    for event in ["console", "pageerror", "dialog"]:
        page.on(event, lambda it: events.append(it))
    page.on("request", lambda it: it.is_navigation_request() or events.append(it))

    def visit(path):
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert not events


def separate(folder, *arguments):
    command = [sys.executable, "-m", "unmix", "separate", *map(str, arguments)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell and its file names")
@pytest.mark.parametrize(
    "name", ['-it\'s  a "$HOME" `id` <img src=x>&amp;.csv', "two\r\nlines.csv"]
)
def test_the_copied_command_removes_what_was_ticked(visit, x, tmp_path, name):
    pd.DataFrame(x, columns=HOSTILE).to_csv(tmp_path / name, index=False)
    separate(tmp_path, f"./{name}", "-o", "my results")
    page = visit(tmp_path / "my results" / "report.html")
    assert ' --remove "" -o ' in page.text_content("#command")
    assert page.locator("img").count() == 0 and page.locator("script").count() == 1
    assert page.locator(".weights").first.locator("span").all_text_contents() == HOSTILE

    for component in [3, 1, 0, 1]:
        page.get_by_label(f"Remove component {component}").click()
    page.get_by_role("button", name="Copy").click()
    page.get_by_role("button", name="Copied").wait_for()
    command = page.evaluate("navigator.clipboard.readText()")
    script = f'unmix() {{ "$0" -m unmix "$@"; }}; {command}'
    subprocess.run(["bash", "-c", script, sys.executable], check=True, capture_output=True)

    cleaned = pd.read_csv(tmp_path / "my results" / "clean.csv").to_numpy()
    np.testing.assert_allclose(cleaned, unmix.ICA().fit(x).clean(x, [0, 3]), atol=1e-4)


def test_the_keyboard_is_enough(visit, x, tmp_path):
    unmix.ICA().fit(x).report(x, tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    assert page.text_content("#command") == "ica.clean(x, remove=[])"
    for _ in range(page.locator("a").count() + 1):
        page.keyboard.press("Tab")
    for key in ["Space", "ArrowDown", "ArrowDown", "Space", "Enter", "Enter"]:
        page.keyboard.press(key)
    page.get_by_role("button", name="Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()") == "ica.clean(x, remove=[0, 2])"


def test_the_page_agrees_with_trust_and_maps_only_electrodes(visit, x, tmp_path):
    ica, path = unmix.ICA().fit(x), tmp_path / "report.html"
    for channels, maps in [(HOSTILE, 0), (["EEG Fp1-REF", "Fc5.", "CZ", "o2"], 4)]:
        ica.report(x, path, channels)
        page = visit(path)
        assert page.locator("article .map").count() == maps
        assert page.locator("article .weights").count() == 4 - maps
    assert page.locator("article .verdict").all_text_contents() == ica.trust(x).verdict
    assert page.locator("article header p").all_text_contents() == ica.trust(x).reason


def test_each_sound_plays_its_own_source(visit, tmp_path):
    time = np.arange(48_000) / 48_000
    tones = np.sin(2 * np.pi * np.outer(time, [440, 1001]))
    x = tones @ [[2, 1.5], [0.3, 1]]
    unmix.ICA(rate=48_000).fit(x).report(x, tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    page.wait_for_function("[...document.querySelectorAll('audio')].every(it => it.duration == 1)")
    cycles = """players => Promise.all(players.map(async player => {
        const bytes = Uint8Array.from(atob(player.src.split(",")[1]), it => it.charCodeAt(0));
        const sound = await new OfflineAudioContext(1, 1, 48000).decodeAudioData(bytes.buffer);
        return sound.getChannelData(0).filter((it, at, all) => it > 0 && all[at - 1] <= 0).length;
    }))"""
    assert page.locator("audio").evaluate_all(cycles) == pytest.approx([440, 1001], abs=2)


def test_the_foetal_heartbeat_stands_out_from_the_mothers(visit, data_folder, tmp_path):
    separate(tmp_path, data_folder / "recordings" / "foetal_ecg.dat", "-o", ".")
    labels = visit(tmp_path / "report.html").locator(".index .pulse").all_text_contents()
    paces = [int(label.split()[0]) for label in labels]
    # The ten seconds hold 14 beats of the mother's, and 22 of the foetus's.
    assert {round(pace / 50) for pace in paces} == {2, 3}


def test_a_failure_leaves_the_old_report(x, tmp_path):
    ica, path = unmix.ICA().fit(x), tmp_path / "report.html"
    path.write_text("old")
    with pytest.raises(ValueError, match="list of 4 names"):
        ica.report(x, path, channels=["a", "b"])
    with pytest.raises(ValueError, match="sampling rate"):
        ica.report(x, path, audio=True)
    x[10:20] = np.nan
    with pytest.raises(ValueError, match="row 10"):
        ica.report(x, path)
    assert path.read_text() == "old"
    ica.report(x, path, leave_out=[(10, 20)])
    assert "10 were left out" in path.read_text(encoding="utf-8")
    assert list(tmp_path.iterdir()) == [path]
