"""The page, in a real browser."""

import json
import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pywumpus.files.traces import parse_trace
from pywumpus.view.page import web_page
from pywumpus.view.replay import make_timeline
from tests.replay.games import GAMES, F, L, R, record, trace_of, trace_text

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
    page, path, noise = browser.new_page(has_touch=True), tmp_path / "page.html", []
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


def played(scenario, actions=None):
    return parse_trace(record(scenario, actions), "played")


def is_in_view(page, selector):
    """Tell whether both ends of an element are on the screen, and under nothing else."""
    return page.locator(selector).evaluate(
        """e => { const b = e.getBoundingClientRect(), x = b.left + b.width / 2;
        return [b.top + 2, b.bottom - 2].every(y => e.contains(document.elementFromPoint(x, y)));
        }"""
    )


@pytest.mark.parametrize(("width", "height"), [(844, 340), (911, 438), (667, 331)])
def test_a_low_window_has_boards_that_can_be_read(show, width, height):
    page = show(trace_of("textbook"))
    page.set_viewport_size({"width": width, "height": height})
    for board in ("world", "mind"):
        assert page.locator(f'#{board} [data-spot="2,2"]').bounding_box()["height"] >= 22
        assert is_in_view(page, f"#{board} > svg")
    assert is_in_view(page, "#step")


def test_a_tap_on_a_phone_brings_the_proof_into_view_and_two_fingers_zoom(show):
    page = show(trace_of("textbook"))
    page.set_viewport_size({"width": 375, "height": 667})
    page.fill("#slider", "6")
    page.tap('#mind [data-spot="3,4"]')
    assert page.inner_text("#summary") == "(3,1) must hold a pit."
    assert all(is_in_view(page, part) for part in ("#step", "#summary", "#mind > svg"))
    touch = page.context.new_cdp_session(page)
    for kind, apart in (("touchStart", 20), ("touchMove", 50), ("touchMove", 90)):
        points = [{"x": 180 + side * apart, "y": 300} for side in (-1, 1)]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#mind [data-spot]")).to_have_count(4 * 4, timeout=PATIENCE)
    page.tap("#zoom-out")
    assert page.locator("#mind [data-spot]").count() == 6 * 6


def test_coordinates_can_be_read_on_a_phone_and_a_part_says_so(show):
    page = show(trace_of("textbook"))
    page.set_viewport_size({"width": 375, "height": 560})
    press(page, "ArrowRight")
    script = "ts => ts.map(t => parseFloat(t.style.fontSize) * t.getScreenCTM().a)"
    assert min(page.locator(".axis").evaluate_all(script)) > 9.5
    assert "in part" not in page.inner_text("#mind figcaption")
    press(page, "+")
    assert "in part" in page.inner_text("#mind figcaption")


def test_space_works_the_button_that_the_keyboard_is_on(show):
    page = show(trace_of("portal"))
    page.focus("#forward")
    press(page, " ")
    assert (page.inner_text("#step"), page.inner_text("#play")) == ("Step 1 of 5", "Play")
    page.clock.install(time=0)
    page.clock.pause_at(10**6)
    page.click("#back")
    press(page, " ")
    assert page.inner_text("#play") == "Pause"


def test_the_address_keeps_the_view(show):
    page = show(trace_of("demo"))
    page.fill("#slider", "60")
    press(page, "v", "d", "+")
    before = drawn(page), page.inner_text("aside")
    page.wait_for_url(re.compile("step=60.*hidden.*span"))
    page.reload()
    assert not page.is_visible("#world")
    assert ([d for d in before[0] if d.startswith("mind")], before[1]) == (
        drawn(page),
        page.inner_text("aside"),
    )
    page.evaluate("location.hash = 'step=9999&cell=70,x&span=-3&theme=red'")
    expect(page.locator("#step")).to_have_text("Step 114 of 114", timeout=PATIENCE)
    assert page.inner_text("#cell") == "Select a cell"


def test_the_events_are_marked_and_the_keys_pass_over_routine_ones(show):
    rows = ["#" * 18, "#>" + "G" * 14 + "W#", "#" * 18]
    page = show(played({"game": "wumpus2", "map": rows}, [F, "pickup"] * 14 + ["shoot", L, L]))
    assert page.locator("#ticks .routine").count() == 14
    press(page, "n")
    assert page.inner_text("#event") == "A scream: the wumpus is dead."
    press(page, "End", "p")
    assert page.inner_text("#step") == "Step 29 of 31"
    page.locator("#ticks i").first.click()
    assert page.inner_text("#event") == "The agent picks up a coin."


def test_a_teleport_explains_the_new_coordinates(show):
    page = show(played("gamble"))
    assert "teleport" not in page.inner_text("#remark")
    press(page, "n", "ArrowRight")
    assert "teleport at step 1, the agent has new coordinates" in page.inner_text("#remark")


def test_the_agent_leaves_room_for_the_gold_and_is_drawn_dead(show):
    def on_top_at(spot):
        return page.locator(f'#world [data-spot="{spot}"]').evaluate(
            """cell => { const b = cell.getBoundingClientRect();
            document.querySelector(".overlay").style.pointerEvents = "auto";
            return document.elementFromPoint(b.x + b.width / 2, b.y + b.height / 2)
              .getAttribute("href"); }"""
        )

    rows = ["######", "#...W#", "#>GP.#", "######"]
    page = show(played({"game": "textbook", "map": rows}, [F, F]))
    assert on_top_at("1,2") == "#agent"
    press(page, "ArrowRight")
    assert on_top_at("2,2") == "#gold"
    press(page, "ArrowRight")
    assert on_top_at("3,2") == "#pit"
    assert page.locator('#boards [href="#dead-agent"]').count() == 2
    assert page.locator('#boards [href="#agent"]').count() == 0


def test_evidence_outside_the_window_can_be_reached(show):
    rows = ["#" * 44, "#" + "." * 41 + "W#", "#^U" + "." * 39 + "G#", "#" * 44]
    page = show(played({"game": "gun-cave", "map": rows}, [R, R, F, L, *[F] * 30]))
    press(page, "End", "s")
    assert page.inner_text("#summary").endswith("is a wall.")
    assert page.locator('#mind [data-spot="1,3"]').count() == 0
    page.locator("#away button").first.click()
    assert page.locator('#mind [data-spot="1,3"]').count() == 1
    page.locator("#away button").first.click()
    assert page.locator('#mind [data-spot="31,3"]').count() == 1


def test_the_maze_tells_what_was_seen_and_taken(show):
    maze = {"game": "money-maze", "map": "E74\n0#0\n"}
    page = show(played(maze, ["sense", "move 1 0", "sense"]))
    press(page, "ArrowRight", "ArrowRight")
    assert page.inner_text("#remark") == "The agent takes $7."
    press(page, "ArrowRight")
    assert "south: a wall; west: the entrance; east: $" in page.inner_text("#percept")


def test_the_bees_cell_holds_the_bee(show):
    page = show(trace_of("beebot"))
    page.click('[data-spot="0,3"]')
    assert page.inner_text("#summary") == "The bee, facing up."
    assert page.locator('#boards [href="#selected-hexagon"]').count() == 1
    press(page, "ArrowRight")
    assert page.inner_text("#summary") == "An empty cell."


def test_the_legend_has_the_percentage_and_every_key(show):
    page = show(trace_of("textbook"))
    assert "risk of entering" in page.inner_text("#legend")
    keys = set(page.locator("#keys kbd").all_text_contents())
    assert keys == {"Space", "Home", "End", "Esc", *"←→PNWASD+-VT"}


def test_a_costly_decision_is_listed_and_leads_to_its_step(show):
    page = show(played("figure-7-2", [F, F]))
    page.click("#mistakes button")
    assert page.inner_text("#cost").startswith("Entering (3,1) gave away 599 points")
