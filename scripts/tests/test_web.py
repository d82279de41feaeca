"""The web checker's page in headless Chromium. tests/it/serve.rs covers its API and limits."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

FILE = "User-agent: AI2Bot\nUser-agent: CCBot/2.0\nUser-agent: GPTBot\nDisallow: /\n"
HOSTILE = (
    "User-agent: <script>document.title='owned'</script>\n"
    "User-agent: </textarea><img src=x onerror=\"document.title='owned'\">\n"
    "User-agent: \u202eevil\x1b[2J`<b id=owned>`\n"
    "User-agent: CCBot/2.0 </code></del><b id=owned>\n"
    'Disallow: /"><b id=owned>\n'
)


@pytest.fixture(scope="module")
def checker(robocensus):
    command = [robocensus, "serve", "--listen=0", "--allow-private", "--client-rate=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        yield next(line for line in server.stderr if line.startswith("listening")).split()[-1]
        server.terminate()
        assert server.wait() == 0


@pytest.fixture
def visit(browser, checker):
    """Opens the checker, and in the end checks that the page asked no other server for anything."""
    contexts, requested = [], []

    def open_page(path="", **settings):
        contexts.append(browser.new_context(**settings))
        page = contexts[-1].new_page()
        page.on("request", lambda request: requested.append(request.url))
        page.goto(checker + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert all(url.startswith(checker) for url in requested)


@pytest.fixture
def site():
    """Starts a site on loopback whose /robots.txt redirects to an answer with the given status."""
    servers = []

    def start(status, body=FILE):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                moved = self.path == "/robots.txt"
                self.send_response(301 if moved else status)
                self.send_header("Location", "/moved.txt")
                self.end_headers()
                self.wfile.write(b"" if moved else body.encode())

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever).start()
        return f"127.0.0.1:{servers[-1].server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def press(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()


def paste(page, text):
    page.get_by_label("Paste a robots.txt").fill(text)
    press(page, "Check file")


def upload(page, content):
    file = {"name": "robots.txt", "mimeType": "text/plain", "buffer": content}
    page.get_by_label("Or upload one").set_input_files(file)
    press(page, "Check file")


def enter_address(page, address):
    page.get_by_label("address").fill(address)
    press(page, "Check site")


def try_path(page, agent, path):
    page.get_by_label("Crawler", exact=True).fill(agent)
    page.get_by_label("Path", exact=True).fill(path)
    press(page, "Try")
    return page.locator("#trial .badge").all_inner_texts()


def download(page):
    with page.expect_download() as started:
        page.get_by_role("button", name="Download").click()
    assert started.value.suggested_filename == "robots.txt"
    return started.value.path().read_bytes()


def expect_the_result_for_file(page):
    expect(page.locator(".summary")).to_contain_text("reads AI2Bot as AI")
    expect(page.locator("#L1 mark")).to_have_text("AI")
    expect(page.locator("#L1 del")).to_have_text("2Bot")
    row = page.get_by_role("row").filter(has=page.get_by_role("rowheader", name="GPTBot"))
    expect(row).to_contain_text("blocked")
    expect(row.get_by_role("link")).to_have_attribute("href", "#L4")


@pytest.mark.parametrize("javascript", [True, False])
def test_paste_try_and_download(visit, javascript):
    page = visit(java_script_enabled=javascript)
    paste(page, FILE)
    expect_the_result_for_file(page)
    assert try_path(page, "AI2Bot", "news") == ["allowed"] + ["blocked"] * 6
    expect(page.locator("#answer")).to_contain_text("/news is allowed under google; blocked")
    assert b"User-agent: CCBot\n" in download(page)
    expect(page.get_by_role("button", name="Copy")).to_have_count(int(javascript))


def test_an_upload_keeps_its_bytes_through_the_fix(visit):
    page = visit("example")
    upload(page, b"# caf\xe9\r\nUser-agent: CCBot/2.0\r\nDisallow: /\r\n")
    assert try_path(page, "CCBot", "/")[:2] == ["blocked", "unreadable"]
    fixed = b"# caf\xe9\r\nUser-agent: CCBot/2.0\r\nUser-agent: CCBot\r\nDisallow: /\r\n"
    assert download(page) == fixed


def test_the_copied_fix_checks_clean(visit):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    paste(page, "User-agent: GPTBot, ClaudeBot\nDisallow: /\n")
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("status")).to_have_text("Copied")
    paste(page, page.evaluate("navigator.clipboard.readText()"))
    expect(page.locator("h1")).to_have_text("No problems found")


@pytest.mark.parametrize("javascript", [True, False])
def test_an_address_shows_its_redirects_and_can_be_shared(visit, site, javascript):
    page = visit(java_script_enabled=javascript)
    enter_address(page, site(200))
    expect(page.locator(".hops b")).to_have_text(["301 Moved Permanently", "200 OK"])
    assert try_path(page, "GPTBot", "/") == ["blocked"] * 7
    expect_the_result_for_file(visit(page.locator("#share").get_attribute("href")))


def test_a_failed_fetch_gives_no_verdicts(visit, site):
    page = visit()
    enter_address(page, site(503))
    expect(page.locator(".summary")).to_contain_text("disallowed")
    expect(page.get_by_role("table")).to_have_count(0)


@pytest.mark.parametrize("body", ["<!doctype html><title>secrets</title>", '{"secrets": 1}'])
def test_another_page_is_not_passed_on(visit, site, body):
    page = visit()
    enter_address(page, site(200, body))
    expect(page.locator("h1")).to_have_text("This is not a robots.txt")
    assert "secrets" not in page.content()
    expect(page.locator("[name=exact]")).to_have_count(0)


def test_a_hostile_file_stays_text_even_without_the_policy(visit):
    page = visit(bypass_csp=True)
    upload(page, HOSTILE.encode())
    try_path(page, '"><b id=owned>', '"><b id=owned>')
    assert page.title() != "owned"
    expect(page.locator("#owned, main img, main script")).to_have_count(0)
    expect(page.locator("#L1")).to_contain_text("<script>document.title='owned'</script>")
    expect(page.locator("#L3")).to_contain_text("<U+202E>evil<U+001B>")
    expect(page.get_by_label("Paste a robots.txt")).to_have_value(HOSTILE)


def test_the_largest_file_gives_a_page_of_modest_size(visit):
    groups = (f"User-agent: bot{n}/1.0\nDisallow: /{n}\n" for n in range(20_000))
    page = visit()
    upload(page, "".join(groups).encode()[:512_000])
    assert page.locator("*").count() < 20_000
    # The file is in the text area now, and goes back with CR LF at the end of each line.
    press(page, "Check file")
    expect(page.locator("#L1 del")).to_have_text("0/1.0")
    expect(page.get_by_text("over-size")).to_have_count(0)


def test_the_keyboard_is_enough(visit):
    page = visit()
    for _ in range(5):
        page.keyboard.press("Tab")
    page.keyboard.type(FILE)
    for key in ["Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect_the_result_for_file(page)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1200), ("dark", 360)])
def test_every_view_is_accessible_and_fits(visit, site, scheme, width):
    page = visit(color_scheme=scheme, viewport={"width": width, "height": 800})
    views = [
        lambda: None,
        lambda: press(page, "Check file"),
        lambda: page.get_by_role("link", name="Try an example").click(),
        lambda: paste(page, HOSTILE + FILE * 5),
        lambda: try_path(page, "AI2Bot", "/"),
        lambda: enter_address(page, site(403)),
    ]
    for reach_view in views:
        reach_view()
        page.wait_for_load_state()
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= width
