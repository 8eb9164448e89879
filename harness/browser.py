"""The machine's own Chromium, kept off the network, and the steps that tests take in it."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, expect, sync_playwright

from harness.stacks import ServedStack

# Titles that the starter doubts, and that make one group.
SERIES = [f"2006年{month}月鳐鲼札" for month in range(1, 6)]

_NAMES = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@contextmanager
def chromium() -> Iterator[Browser]:
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        raise RuntimeError("Install Chromium; scripts/test does")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_FLAGS.split())


def signed_in(browser: Browser, url: str, token: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768}, locale="zh-CN")
    page.set_default_timeout(60_000)
    page.goto(url)
    page.get_by_label("访问令牌").fill(token)
    page.keyboard.press("Enter")
    page.locator("nav").wait_for()
    return page


def send(stack: ServedStack, titles: Iterable[str]) -> None:
    stack.client.wait(stack.client.submit_batch({"title": one, "date": "2006"} for one in titles))


def choose_file(page: Page, name: str, content: str | bytes) -> None:
    content = content.encode() if isinstance(content, str) else content
    page.set_input_files("[type=file]", {"name": name, "mimeType": "", "buffer": content})


def visit(page: Page, tab: str) -> None:
    page.locator("nav").get_by_text(tab).click()
    expect(page.locator("nav [aria-current=true]")).to_have_text(tab)


def click(page: Page, label: str) -> None:
    page.get_by_role("button", name=label).click()


def press(page: Page, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)
