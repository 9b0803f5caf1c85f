"""The page, in a real browser."""

import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pywumpus.files.traces import parse_trace
from pywumpus.replay.timeline import make_timeline
from pywumpus.replay.web import web_page
from tests.replay.games import GAMES, F, record, trace_of, trace_text

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 120_000  # In milliseconds. Only a failing test waits so long.


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        yield None
        return
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=CHROMIUM, args=QUIET, chromium_sandbox=not is_root
        )


@pytest.fixture
def show(browser, require, tmp_path):
    """Open a trace's page. Whatever the test does, it must log nothing and request nothing."""
    require(browser, "needs chromium on PATH")
    page, path, noise = browser.new_page(), tmp_path / "page.html", []
    page.set_default_timeout(PATIENCE)
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)
    page.on("request", lambda request: request.url == path.as_uri() or noise.append(request.url))

    def open_page(trace):
        path.write_text(web_page(make_timeline(trace)), "utf-8")
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert noise == []


def drawn(page):
    script = "cells => cells.map(c => c.closest('figure').id + c.outerHTML).sort()"
    return page.locator("[data-spot]").evaluate_all(script)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_every_game_steps_both_ways_and_fits_a_phone(show, name):
    trace = trace_of(name)
    page, last = show(trace), len(trace.steps)
    start = drawn(page)
    assert page.inner_text("#next") == trace.steps[0].action
    press(page, "ArrowRight", "ArrowRight", "ArrowLeft")
    assert page.inner_text("#step") == f"Step 1 of {last}"
    assert page.inner_text("#percept") == trace.game.describe_percept(trace.steps[0].percept)
    press(page, "End", "ArrowRight")
    assert page.inner_text("#step") == f"Step {last} of {last}"
    assert f"Outcome: {trace.outcome}" in page.inner_text("#event")
    assert drawn(page) != start
    press(page, "Home")
    assert drawn(page) == start
    undefined = "uses => uses.filter(use => !document.querySelector(use.getAttribute('href')))"
    assert page.locator("use").evaluate_all(undefined) == []
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


@pytest.mark.slow
def test_buttons_and_slider(show):
    page = show(trace_of("portal"))
    for button, step in (("forward", 1), ("last", 5), ("back", 4), ("first", 0)):
        page.click(f"#{button}")
        assert page.input_value("#slider") == str(step)
    page.fill("#slider", "3")
    assert page.inner_text("#step") == "Step 3 of 5"
    page.click("#play")
    expect(page.locator("#step")).to_have_text("Step 5 of 5", timeout=PATIENCE)
    assert page.inner_text("#play") == "Play"


def test_pausing_stops_the_clock(show):
    page = show(trace_of("portal"))
    page.clock.install(time=0)
    page.clock.pause_at(10**6)
    press(page, " ")
    page.clock.run_for(600)
    press(page, " ")
    page.clock.run_for(5000)
    assert page.inner_text("#step") == "Step 2 of 5"


def test_selecting_a_cell_shows_what_it_may_hold_and_later_its_proof(show):
    page = show(trace_of("textbook"))
    press(page, "ArrowRight")
    page.click('#mind [data-spot="3,4"]')
    assert page.inner_text("#cell") == "Cell (3,1)"
    assert page.inner_text("#summary") == "Undecided: it may hold a pit (56%)."
    assert page.locator('#mind [href="#witness"]').count() == 0
    page.fill("#slider", "6")
    assert page.inner_text("#summary") == "(3,1) must hold a pit."
    assert "Step 1: breeze at (2,1)" in page.inner_text("#observations")
    assert "Step 6: no breeze at (1,2)" in page.inner_text("#observations")
    marks = page.locator('#mind [data-marks="witness"]').all()
    places = {mark.get_attribute("transform") for mark in marks}
    assert {"translate(200,400)", "translate(100,300)"} <= places
    press(page, "a")
    assert page.inner_text("#summary") == "(2,1) is safe."
    press(page, "Escape")
    assert page.inner_text("#cell") == "Select a cell"


def test_the_world_hides_and_the_theme_switches(show):
    page = show(trace_of("portal"))
    page.click("#reveal")
    assert not page.is_visible("#world")
    press(page, "End", "v")
    assert page.is_visible("#world")

    def ink():
        return page.evaluate("getComputedStyle(document.body).color")

    light = ink()
    page.emulate_media(color_scheme="dark")
    assert ink() != light
    page.click("#theme")
    assert ink() == light


def test_a_large_map_is_shown_through_a_window_that_follows_the_agent(show):
    rows = ["#" * 64, "#>" + "." * 60 + "W#", "#" + "." * 61 + "G#", "#" * 64]
    page = show(parse_trace(record({"game": "wumpus2", "map": rows}, [F] * 40), "long"))
    press(page, "End")
    assert page.locator("#mind [data-spot]").count() == 16 * 4
    assert page.locator('#mind [data-spot="41,1"]').count() == 1
    page.click("#zoom-out")
    assert page.locator("#mind [data-spot]").count() == 24 * 4


def test_users_text_stays_text(show):
    text = '</script></title><b id="bold">$data &amp; <!--'
    header, first, *rest = map(json.loads, trace_text("portal").splitlines())
    records = [header | {"name": text, "agent": text}, first | {"reason": text}, *rest]
    page = show(parse_trace("\n".join(map(json.dumps, records)), "marked-up"))
    assert page.title() == page.inner_text("h1") == f"Wumpus World II: {text}"
    assert page.inner_text("#reason") == text
    assert text in page.inner_text("#player")
    assert page.locator("#bold").count() == 0
