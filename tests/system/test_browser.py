import re
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tstbt.files import read_json

pytestmark = pytest.mark.slow
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def page(program):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)
        opened = browser.new_page(viewport={"width": 2200, "height": 1200})
        opened.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
        expect.set_options(timeout=60_000)
        yield opened
        browser.close()


@contextmanager
def printed_links(project):
    with subprocess.Popen(
        ["tstbt", "ui", "--port", "0"], cwd=project.folder, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            printed = "".join(iter(lambda: server.stdout.readline().removeprefix("Ctrl-C stops the server.\n"), ""))
            yield dict(re.findall(r"(.+):\n  (http\S+)", printed))
        finally:
            server.terminate()


def test_the_printed_links_show_the_variants_and_their_scores(built, page):
    scores = read_json(built.report / "metrics.json")
    logged = {run.info.run_name: run.data.metrics["chrf/original"] for run in built.runs()}
    with printed_links(built) as links:
        assert links["Runs"].startswith("http://127.0.0.1:")
        page.goto(links["Runs"])
        for name in scores:
            expect(page.get_by_role("link", name=name, exact=True).first).to_be_visible()
            expect(page.get_by_text(str(logged[name])[:5]).first).to_be_visible()
        page.goto(links["Compare variants"])
        expect(page.get_by_text("Comparing 4 Runs").first).to_be_visible()
        expect(page.get_by_text("beam+tst", exact=True).first).to_be_attached()
        expect(page.get_by_text("chrf/original", exact=True).first).to_be_attached()


def test_the_html_report_stands_alone(built, page, tmp_path):
    alone = tmp_path / "report.html"
    alone.write_bytes((built.report / "report.html").read_bytes())
    page.goto(alone.as_uri())
    expect(page.locator("#verdict")).to_contain_text("TST helps the original half")
    expect(page.locator("#main tbody tr")).to_have_count(4)
    expect(page.locator(".note").first).to_contain_text("Generated text")
    expect(page.locator(".note").nth(1)).to_contain_text("<b>nnn")
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
