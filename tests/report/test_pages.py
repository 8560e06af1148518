import os
import shutil

import pytest

from smt_postedit import Edit
from smt_postedit.report.edits_page import write_edits_page
from smt_postedit.report.pages import Page
from smt_postedit.report.tables import Column, Table

HOSTILE = '</script><script>document.title="run"</script><img src=x onerror="document.title=1"><!-- &amp;'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    webdriver = pytest.importorskip("selenium.webdriver")
    program, driver = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("Chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    for flag in [*flags.split(), "disable-sync", f"user-data-dir={tmp_path_factory.mktemp('browser')}"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def visit(browser, path):
    browser.get(path.as_uri())
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def texts(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


def test_transcript_text_stays_text(browser, tmp_path):
    text = f"Um, so bill {HOSTILE}"
    edits = [
        Edit(0, 5, "Um, s", "S", "rule", 0.9, "filler"),
        Edit(7, 11, "bill", HOSTILE, "rule", 0.8, "word", HOSTILE),
    ]
    places = {0: HOSTILE, 7: "line 2"}
    write_edits_page(tmp_path / "page.html", HOSTILE, [(places, text, edits, [Edit(7, 11, "bill", "bell")])])
    visit(browser, tmp_path / "page.html")
    assert browser.title == HOSTILE and texts(browser, "img") == []
    assert texts(browser, "#text del") == ["Um, so", "bill"] and texts(browser, "#text ins") == ["So", HOSTILE]
    assert texts(browser, "#edits ins.doubted") == ["bell"] and HOSTILE in texts(browser, "#edits td:last-child")
    lines = [
        browser.find_element("css selector", f"#text {tag}").value_of_css_property("text-decoration-line")
        for tag in ("del", "ins")
    ]
    assert lines == ["line-through", "underline"]


def test_a_hundred_thousand_rows_are_searched_sorted_and_drawn_a_screenful_at_a_time(browser, tmp_path):
    columns = Column("word", "Word"), Column("count", "Count", 0), Column("parity", "Parity", facet=True)
    rows = [[f"w{number}x", number, "odd" if number % 2 else "even"] for number in range(100_000)]
    Page("Many", "", [], [], [Table("many", "Many", columns, rows)]).write(tmp_path / "page.html")
    visit(browser, tmp_path / "page.html")
    assert len(texts(browser, "tbody tr")) == 50
    browser.find_element("css selector", "th:nth-child(2) button").click()
    assert texts(browser, "td:nth-child(2)")[:2] == ["99,999", "99,998"]
    browser.find_element("xpath", "//button[.='Next']").click()
    assert texts(browser, "output") == ["51–100 of 100,000"]
    browser.find_element("css selector", "option[value=even]").click()
    browser.find_element("css selector", "input").send_keys("W7777")
    assert texts(browser, "td:first-child") == [f"w7777{digit}x" for digit in "86420"]


def test_the_rules_page(browser, postedit, files, tmp_path):
    postedit("rules", files / "smt", "--test", files / "test.tsv", "--html", tmp_path / "page.html")
    visit(browser, tmp_path / "page.html")
    assert "bilge" in texts(browser, "#rules ins") and "keel" in texts(browser, "#remaining td")
    assert len(texts(browser, "svg")) == 3


def test_the_comparison_page(browser, postedit, files, tmp_path):
    postedit("compare", files / "test.tsv", "-m", files / "smt", "--sizes", "5,20", "--html", tmp_path / "page.html")
    visit(browser, tmp_path / "page.html")
    assert texts(browser, "#accuracy td:first-child") == ["raw", "smt"] and len(texts(browser, "circle")) == 3
    assert "mainsail" in texts(browser, "#lines ins")
