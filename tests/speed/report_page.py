"""report.html: its size, and how fast a million events open in Chromium."""

import statistics
import tempfile
from pathlib import Path

from tests.speed.common import Figure, bench
from tests.testing.browser import chromium, page_data
from tests.testing.made_traces import many_events

NEEDS = ["apt_install chromium", "venv_install full"]

BARE_PAGE = """<!doctype html><meta charset="utf-8"><p>Empty</p>
<script type="application/json" id="data">{}</script>
<script type="module">JSON.parse(document.getElementById("data").textContent);
document.documentElement.dataset.ready = true;</script>"""

# From the start of navigation until the frame after the page said that it is ready.
WATCH = """globalThis.opened = new Promise(done => new MutationObserver(() =>
    requestAnimationFrame(() => setTimeout(() => done(performance.now())))
).observe(document, {subtree: true, attributeFilter: ["data-ready"]}));"""

# The mean time of a frame while zooming in from the whole trace.
ZOOM = """async () => {
  const canvas = document.querySelector("canvas");
  const press = key => canvas.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  canvas.focus();
  const start = performance.now();
  for (const key of "0" + "w".repeat(29)) {
    press(key);
    await new Promise(requestAnimationFrame);
  }
  return (performance.now() - start) / 30;
}"""


def open_ms(browser, path, then=None):
    page = browser.new_page(viewport={"width": 1280, "height": 900})
    page.add_init_script(WATCH)
    page.goto(path.as_uri())
    opened = page.evaluate("opened")
    answer = page.evaluate(then) if then else opened
    page.close()
    return answer


def measure(options):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bench("--workload", "mnist_mlp", "--out", folder / "default")
        size = (folder / "default" / "report.html").stat().st_size
        yield Figure("a default run's page, kB", size / 1000, at_most=500)

        bench("analyze", many_events(folder / "trace.json", 1000, 1000), "--out", folder / "big")
        page, bare = folder / "big" / "report.html", folder / "bare.html"
        bare.write_text(BARE_PAGE.replace("{}", page_data(page)))
        with chromium() as browser:
            pairs = [
                (open_ms(browser, page), open_ms(browser, bare))
                for _ in range(1 + (options.trials or 9))
            ][1:]
            ours, theirs = (statistics.median(times) for times in zip(*pairs, strict=True))
            yield Figure(
                "a million events open, over an empty page + JSON.parse",
                ours / theirs,
                at_most=3,
                detail=f"{ours:.0f} ms, {theirs:.0f} ms; {page.stat().st_size / 1e6:.1f} MB",
            )
            yield Figure("a frame while zooming into them, ms", open_ms(browser, page, ZOOM))
