"""Uses the pages that tests/interop/page.sh wrote, as a reader would."""

import os
import re
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright


@contextmanager
def opened(browser, name):
    page = browser.new_page(viewport={"width": 1280, "height": 1000}, offline=True)
    page.set_default_timeout(60000)
    errors, requests = [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    url = Path(f"{name}.html").resolve().as_uri()
    page.goto(url)
    page.wait_for_selector("#timeline [role=status]:has-text('Showing')")
    yield page
    assert not errors, errors
    assert requests == [url], requests
    assert not re.search(r"undefined|NaN|\[object", page.inner_text("main"))
    print(f"ok: {name}.html")
    page.close()


def shown_ns(page):
    return page.evaluate("timeline.end - timeline.start")


def column(page, section, title):
    grid = page.locator(f"#{section} table").first
    index = grid.locator("th").all_inner_texts().index(title)
    return grid.locator(f"td:nth-child({index + 1})").all_inner_texts()


def point_at_middle(page, sort):
    """Moves the mouse to the middle of the first row of this sort, and returns the tooltip."""
    canvas = page.locator("#timeline canvas")
    x, y = page.evaluate(
        """(sort) => [(GUTTER + timeline.canvas.clientWidth) / 2,
                      RULER + 8 + model.tracks.find((track) => track.sort === sort).top]""",
        sort,
    )
    canvas.hover(position={"x": x, "y": y})
    return page.inner_text("#tip")


def use_tables(page):
    assert column(page, "kernels", "Name") == ["spin", "add"]
    steady = page.evaluate("report.kernels.map((kernel) => String(kernel.steady.count))")
    assert column(page, "kernels", "Count") == steady
    assert page.evaluate("report.kernels.map((kernel) => kernel.count)") == [108, 135]
    page.locator("#kernels th", has_text="Count").first.click()
    assert column(page, "kernels", "Name") == ["add", "spin"]
    page.locator("#kernels th", has_text="Count").first.click()
    assert column(page, "kernels", "Name") == ["spin", "add"]
    assert "clBuildProgram" not in column(page, "calls", "Name")
    page.click("#calls summary")
    assert "clBuildProgram" in column(page, "calls details", "Name")
    page.fill("#calls details input", "readBUFFER")
    assert column(page, "calls details", "Name") == ["clEnqueueReadBuffer"]
    assert column(page, "ranks", "Rank") == ["0", "1", "2"]


def flame(page, name):
    return page.locator("#tree .flames").get_by_role("button", name=name, exact=True)


def use_flames(page):
    def width(name):
        return flame(page, name).bounding_box()["width"]

    def assert_share(name, part, whole):
        assert abs(width(name) / width("all") - steady[name][part] / whole) < 0.01

    steady = {"/".join(row["path"]): row["steady"] for row in page.evaluate("report.tree")}
    totals = page.evaluate("report.totals.steady")
    assert_share("overlapping", "device_ns", totals["kernel_ns"] + totals["copy_ns"])
    flame(page, "spin").hover()
    assert "in overlapping" in page.inner_text("#tip")

    page.get_by_role("button", name="Host time", exact=True).click()
    assert_share("AllReduce", "total_ns", sum(row["self_ns"] for row in steady.values()))
    flame(page, "AllReduce").click()
    assert width("AllReduce") == width("all") and flame(page, "overlapping").count() == 0
    flame(page, "all").click()
    assert flame(page, "overlapping").count() == 1
    assert "AllReduce/nccl_wait" in column(page, "tree", "Path")


def check_summaries(page):
    kinds = page.evaluate("report.step_kinds.map((kind) => kind.name)")
    assert column(page, "steps", "Kind") == kinds
    assert "Last in" in page.inner_text("#ranks")
    assert "Builds" in column(page, "start-up", "What")
    assert "It was idle for" in page.inner_text("#idle")
    assert len(column(page, "devices", "Idle, steady")) == 3
    assert re.search("gprof added about|not known", page.inner_text("#cost"))


def use_timeline(page):
    whole = shown_ns(page)
    picture = page.locator("#timeline canvas").screenshot()
    page.click("[aria-label='Zoom in']")
    assert abs(shown_ns(page) - whole / 2) < 1
    assert page.locator("#timeline canvas").screenshot() != picture

    point_at_middle(page, "steps")
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    page.wait_for_function(f"() => timeline.end - timeline.start < {whole * 0.4}")
    start = page.evaluate("timeline.start")
    page.mouse.down()
    page.mouse.move(600, page.locator("#timeline canvas").bounding_box()["y"] + 30, steps=3)
    page.mouse.up()
    assert page.evaluate("timeline.start") > start

    page.locator("#each-step tbody tr").nth(4).click()
    step = page.evaluate("report.steps[4]")
    assert abs(shown_ns(page) / step["duration_ns"] - 1.06) < 0.01
    shown_from = page.evaluate("timeline.start + model.origin_ns")
    assert 0 < step["start_ns"] - shown_from < step["duration_ns"] / 10
    page.click("text=Whole run")
    assert shown_ns(page) == whole

    page.locator("#steps canvas").hover(position={"x": 70, "y": 100})
    assert page.inner_text("#tip").startswith("step 0: ")
    page.locator("#memory canvas").hover(position={"x": 300, "y": 100})
    assert "Memory from drivers" in page.inner_text("#tip")


def check_hostile(page):
    # Some of the names lie in start-up, whose table is folded away.
    names = page.locator("#ops td:first-child").all_text_contents()
    assert "</script><img src=x onerror=document.title=1><!--" in names, names
    assert "__proto__" in names and "\\u001b[31mred" in names, names
    assert "__proto__" in page.locator("#tree td:first-child").all_text_contents()
    assert page.locator("img").count() == 0
    assert page.title().startswith("gprof: ")


def check_modules(page):
    assert flame(page, ".head").count() == 1
    assert sorted(column(page, "tree", "Path")) == ["Model", "Model.head", "update"]
    assert "between steps" in page.inner_text("#steps .legend")


def check_long(page):
    assert page.evaluate("report.totals.records") > 1000 * int(os.environ["GPROF_PAGE_STEPS"])
    assert Path("long.html").stat().st_size < 8 << 20
    assert "summarised" in page.inner_text("#timeline [role=status]")
    assert "busy over" in point_at_middle(page, "thread")
    paint_ms = page.evaluate(
        """() => { const start = performance.now();
                   timeline.canvas.repaint();
                   return performance.now() - start; }"""
    )
    page.click("text=Next stretch in full detail")
    assert "This stretch is in full detail" in page.inner_text("#timeline [role=status]")
    return paint_ms


def main():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        with opened(browser, "ranks") as page:
            use_tables(page)
            use_flames(page)
            check_summaries(page)
            use_timeline(page)
        with opened(browser, "hostile") as page:
            check_hostile(page)
        with opened(browser, "modules") as page:
            check_modules(page)
        with opened(browser, "killed") as page:
            assert page.locator("section").first.get_attribute("id") == "doubts"
        start = time.monotonic()
        with opened(browser, "long") as page:
            seconds = time.monotonic() - start
            paint_ms = check_long(page)
        size = Path("long.html").stat().st_size / 2**20
        print(f"long.html: {size:.1f} MiB, open in {seconds:.1f} s, {paint_ms:.0f} ms a frame")
        browser.close()


if __name__ == "__main__":
    main()
