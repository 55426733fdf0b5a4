"""Opens reports in real headless Chromium."""

import contextlib
import json
import re
import shutil


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright  # only scripts/test --all installs it

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


def page_data(path):
    """The JSON in a page, as text."""
    return re.search(r'id="data">(.*?)</script>', path.read_text(), re.DOTALL)[1]


class Report:
    """A run folder's page, open. `faults` lists its errors, dialogs and requests."""

    def __init__(self, page, folder):
        self.page = page
        self.result = json.loads((folder / "result.json").read_text())
        self.faults = []
        url = (folder / "report.html").as_uri()
        page.on("console", lambda message: self.faults.append(message.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", lambda dialog: (self.faults.append("a dialog"), dialog.dismiss()))
        page.on("request", lambda request: request.url == url or self.faults.append(request.url))
        page.set_default_timeout(30_000)
        page.goto(url)
        self.wait()

    def wait(self):
        self.page.wait_for_selector("html[data-ready]")

    def text(self, selector):
        self.settle()
        return self.page.inner_text(selector)

    def values(self, selector):
        """The exact values of the figures within `selector`."""
        self.settle()
        script = "nodes => nodes.map(node => Number(node.value))"
        return self.page.eval_on_selector_all(f"{selector} data", script)

    def rows(self, selector):
        """The figures of each row of a table, by the row's name."""
        self.settle()
        script = """rows => rows.map(row => [row.cells[0].textContent,
            [...row.querySelectorAll("data")].map(node => Number(node.value))])"""
        return dict(self.page.eval_on_selector_all(f"{selector} tbody tr", script))

    def check_figures(self):
        """Compares each figure that names a key with the result's. Returns the keys."""
        script = """nodes => nodes.map(node => [
            (node.closest("[data-part]")?.dataset.part ?? "") + node.dataset.key, +node.value])"""
        figures = self.page.eval_on_selector_all("data[data-key]", script)
        for key, shown in figures:
            value = self.result
            for part in key.split("."):
                value = value[int(part) if isinstance(value, list) else part]
            assert shown == value, key
        return {key for key, _ in figures}

    def settle(self):
        """Waits for what the last input asked to be drawn."""
        self.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def canvas(self):
        """The timeline's last frame: its times `from` and `to`, and `drawn` and `arrows`."""
        self.settle()
        state = self.page.eval_on_selector("canvas", "canvas => ({...canvas.dataset})")
        return {name: float(value) for name, value in state.items()}

    def span(self):
        frame = self.canvas()
        return frame["from"], frame["to"]

    def point(self, time_ns, track, lane=0):
        """Where in the window the timeline shows a time on a track."""
        self.page.locator("canvas").scroll_into_view_if_needed()
        start, end = self.span()
        box = self.page.locator("canvas").bounding_box()
        label = self.page.locator(".track", has_text=track).first.bounding_box()
        x = box["x"] + (time_ns - start) / (end - start) * box["width"]
        return x, label["y"] + 13 + 20 * lane

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
