"""The pages of `report` and `diff` in headless Chromium."""

import subprocess
from xml.etree import ElementTree

import pytest
from axe_playwright_python.sync_playwright import Axe

HOSTILE = (
    "User-agent: <script>document.title='owned'</script>\n"
    "User-agent: </text></svg><b id=owned>\n"
    "User-agent: \u202eevil\x1b[2J\uffff|=cmd\n"
    f"User-agent: long1{'x' * 300}\n"
    "User-agent: AI2Bot\nDisallow: /\n"
)
PRINTED_WIDTH = 672
PAGES = ["demo", "hostile", "diff"]


@pytest.fixture(scope="module")
def folder(robocensus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for name, body in [("plain", "User-agent: *\n"), ("hostile", HOSTILE)]:
        (folder / f"{name}-files").mkdir()
        (folder / f"{name}-files/a.example").write_text(body)
    for line in [
        "survey --demo --out demo",
        "import plain-files --out plain",
        "import hostile-files --out hostile",
        "diff plain plain hostile --out diff",
    ]:
        subprocess.run([robocensus, *line.split()], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize(("width", "scheme"), [(360, "dark"), (1200, "light")])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_is_accessible_and_loads_nothing(browser, folder, name, width, scheme):
    url, requested = (folder / name / "report.html").as_uri(), []
    with browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme) as page:
        page.on("request", lambda request: requested.append(request.url))
        page.goto(url)
        page.evaluate("document.querySelectorAll('details').forEach(table => table.open = true)")
        assert requested == [url]
        assert page.locator("script, #owned").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()


@pytest.mark.parametrize("name", PAGES)
def test_on_paper_every_table_is_shown_whole(browser, folder, name):
    with browser.new_page(viewport={"width": PRINTED_WIDTH, "height": 800}) as page:
        page.emulate_media(media="print")
        page.goto((folder / name / "report.html").as_uri())
        assert page.locator("details table").first.is_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= PRINTED_WIDTH


@pytest.mark.parametrize(("name", "chart"), [("hostile", "top_values"), ("diff", "spreading")])
def test_a_chart_file_is_xml_with_the_values_as_text(folder, name, chart):
    root = ElementTree.parse(folder / name / f"charts/{chart}.svg").getroot()
    assert "<script>" in "".join(root.itertext())
