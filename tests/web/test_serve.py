"""The real command, and a real browser."""

import csv
import shutil
import socket
import subprocess
import sys

import pytest

pytest.importorskip("flask")

from activelearn import Study
from activelearn.cli import main

STUDY = """
budget = 40
batch_size = 4
model = "knn"
outcomes = ["gel", "liquid"]

[parameters]
salt = { low = 0, high = 10, step = 0.1, unit = "mM" }
temperature = { low = 20, high = 90, step = 0.5, unit = "°C" }

[oracle]
function = "model.py:phase"
"""


@pytest.fixture
def study_file(tmp_path):
    (tmp_path / "model.py").write_text("raise SystemExit('The oracle was imported.')")
    (tmp_path / "gels.toml").write_text(STUDY, encoding="utf-8")
    return tmp_path / "gels.toml"


@pytest.fixture
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def address(study_file):
    code = "from activelearn.cli import main; main()"
    command = [sys.executable, "-c", code, "serve", study_file, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def test_a_whole_campaign_in_chromium(browser, address, study_file, tmp_path):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    assert address.startswith("http://127.0.0.1:")
    study = Study.load(study_file.with_suffix(".db"))
    page = browser.new_page(viewport={"width": 768, "height": 1024})
    faults = []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.goto(address)
    notice = page.locator("#notice")

    def press(trial, name):
        page.locator(f"#trial-{trial}").get_by_role("button", name=name, exact=True).click()

    def picture():
        image = page.locator("#picture img")
        assert image.evaluate("i => i.decode().then(() => i.naturalWidth)") > 300
        return page.request.get(image.evaluate("i => i.src")).body()

    page.get_by_role("button", name="Ask for the next batch").dblclick()
    expect(notice).to_contain_text("Asked for trials 1, 2, 3, 4.")

    page.fill("[name='2.note']", "cloudy")
    page.fill("[name='1.used.salt']", "2.5")
    page.keyboard.press("Enter")  # chooses no outcome
    for _ in range(3):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(notice).to_contain_text("Trial 1 is now gel.")
    press(2, "gel")
    expect(notice).to_contain_text("Trial 2 is now gel.")
    page.get_by_role("button", name="Correct trial 2").click()
    press(2, "liquid")
    expect(notice).to_contain_text("Trial 2 is now liquid. It was gel.")
    before = picture()
    assert page.evaluate("document.documentElement.scrollWidth") <= 768

    with page.expect_download() as download:
        page.locator("a[href='/pending.csv']").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    with (tmp_path / "day.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | {"outcome": "liquid"} for row in rows)
    page.set_input_files("[name=sheet]", tmp_path / "day.csv")
    page.get_by_role("button", name="Upload").click()
    expect(notice).to_contain_text("Recorded: 2 (trials 3, 4)")
    assert (after := picture()) != before
    assert [trial.label for trial in study.trials] == ["gel", "liquid", "liquid", "liquid"]
    assert (study.trials[0].params["salt"], study.trials[1].note) == (2.5, "cloudy")

    page.get_by_label("Across").select_option("salt")
    page.fill("[name='at.temperature']", "30")
    page.keyboard.press("Enter")
    page.wait_for_url("**#map")
    assert picture() != after

    page.fill("[name=n]", "2")
    study.run(lambda **_: "gel", calls=1)  # as a simulator in another process would
    expect(page.locator("#result-5")).to_contain_text("gel")
    expect(page.locator("[name=n]")).to_have_value("2")
    assert faults == []
    report = page.request.get(f"{address}report.html")
    assert "cloudy" in report.text() and "attachment" in report.headers["content-disposition"]
    page.close()

    page = browser.new_page(java_script_enabled=False)
    page.goto(address)
    page.get_by_role("button", name="Ask for the next batch").click()
    page.locator("[name='6.note']").press("Enter")
    page.locator("#trial-7").get_by_role("button", name="liquid").press("Enter")
    expect(page.locator("#notice")).to_contain_text("Trial 7 is now liquid.")
    assert [trial.label for trial in study.trials[5:]] == [None, "liquid", None, None]


def test_a_taken_port_is_named(study_file, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SystemExit, match="1"):
        main(["serve", str(study_file), "--port", str(taken.getsockname()[1])])
    assert "is taken" in capsys.readouterr().err
    assert not study_file.with_suffix(".db").exists()


def test_a_missing_extra_is_named(study_file, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "waitress", None)
    with pytest.raises(SystemExit, match="1"):
        main(["serve", str(study_file)])
    assert "needs waitress, from the extra 'web'" in capsys.readouterr().err
