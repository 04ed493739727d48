"""The desk and the grid in Chromium, while answers are slow to come."""

import re
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.fixtures.cases import decide, fresh
from tests.fixtures.desk import press, showing
from webapp.reviewing.models import Review

LATENCY_MS = 400
REMARK = "too dark, try again"
GRID = re.compile(r":\d+/review/$")
REVIEW, COMMENT = re.compile("/observations/.*/review/"), re.compile("/comments/")


@pytest.fixture
def cases(new_case):
    return [new_case() for _ in range(4)]


@pytest.fixture
def page(browse, agronomist):
    return browse(agronomist, service_workers="block")


@pytest.fixture
def desk(page, cases):
    """The first case, with the second loaded behind it."""
    with page.expect_response(cases[1].photos.get().preview_url):
        page.goto(f"/review/{cases[0].pk}/")
    showing(page, cases[0])
    return page


@contextmanager
def held_back(page, address):
    """Requests for the address wait until the block ends. The block must make one."""
    routes, holding = [], [True]
    page.route(address, lambda route: routes.append(route) if holding else route.continue_())
    with page.expect_request(address):
        yield
    holding.clear()
    for route in routes:
        route.continue_()


def comments(case):
    return list(case.events.filter(action="comment").values_list("text", flat=True))


def decided():
    return [(review.observation, review.outcome) for review in Review.objects.all()]


def test_a_comment_begun_after_the_decision_stays_with_its_case(desk, cases):
    link = desk.context.new_cdp_session(desk)
    unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    link.send("Network.enable")
    link.send("Network.emulateNetworkConditions", {"latency": LATENCY_MS, **unlimited})
    with held_back(desk, REVIEW):
        press(desk, "r", "c")
    desk.keyboard.type(REMARK, delay=80)
    expect(desk.locator("#report")).to_contain_text("this case stays open")
    expect(desk.locator("#comment-text")).to_have_value(REMARK)
    press(desk, "Control+Enter")
    showing(desk, cases[1])
    assert (decided(), comments(cases[0])) == ([(cases[0], "retake")], [REMARK])


def test_a_comment_after_the_chooser_is_not_taken_for_a_label(desk, cases):
    with held_back(desk, REVIEW):
        press(desk, "l", *"spot", "Enter", "c", *"too d")
    expect(desk.locator("#report")).to_contain_text("this case stays open")
    press(desk, *"ark, try again", "Control+Enter")
    showing(desk, cases[1])
    assert (decided(), comments(cases[0])) == ([(cases[0], "corrected")], [REMARK])


def test_a_label_chosen_after_a_slip_corrects_the_same_case(desk, cases):
    with held_back(desk, REVIEW):
        press(desk, "a", "l", *"le")
    expect(desk.locator("#report")).to_contain_text("this case stays open")
    press(desk, *"af", "Enter")
    showing(desk, cases[1])
    assert decided() == [(cases[0], "confirmed"), (cases[0], "corrected")]


def test_typing_on_the_last_case_calls_off_the_return_to_the_grid(page, new_case):
    case = new_case()
    page.goto(f"/review/{case.pk}/")
    showing(page, case)
    page.route(GRID, lambda _route: None, times=1)
    with page.expect_request(GRID):
        press(page, "r")
    press(page, "c", *REMARK)
    expect(page.locator("#comment-text")).to_have_value(REMARK)
    press(page, "Control+Enter")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert comments(case) == [REMARK]


@pytest.mark.parametrize(
    ("box", "text", "ending"), [("c", REMARK, ["Escape", "a"]), ("l", "rust", ["Enter"])]
)
def test_a_case_does_not_refresh_under_the_cursor(page, cases, colleague, box, text, ending):
    with held_back(page, re.compile("/opened/")):
        page.goto(f"/review/{cases[0].pk}/")
        press(page, box, *text[:2])
        theirs = decide(cases[0], colleague, "blight")
    expect(page.locator("#report")).to_contain_text("has just changed")
    press(page, *text[2:])
    expect(page.locator(":focus")).to_have_value(text)
    press(page, *ending)
    expect(page.locator("#decision")).to_contain_text("Blight")
    expect(page.locator("#comment-text")).to_have_value(text if box == "c" else "")
    assert list(Review.objects.all()) == [theirs]


def test_a_comment_that_is_on_its_way_does_not_go_with_the_decision_too(desk, cases):
    with held_back(desk, COMMENT):
        press(desk, "c", *"Closer", "Control+Enter", "a")
    showing(desk, cases[1])
    assert (decided(), comments(cases[0])) == ([(cases[0], "confirmed")], ["Closer"])


def test_a_second_comment_outlasts_the_answer_to_the_first(desk):
    with held_back(desk, COMMENT):
        press(desk, "c", *"Closer", "Control+Enter", "c", *"too d")
    expect(desk.locator("#history")).to_contain_text("Closer")
    press(desk, *"ark, try again")
    expect(desk.locator("#comment-text")).to_have_value(REMARK)
    assert not decided()


@pytest.mark.parametrize(("address", "keys"), [(COMMENT, ["Control+Enter"]), (REVIEW, ["Escape", "r"])])
def test_a_comment_that_is_not_saved_returns_to_its_box(desk, address, keys):
    desk.route(address, lambda route: route.abort())
    press(desk, "c", *REMARK, *keys)
    expect(desk.get_by_text("Check the connection").filter(visible=True)).to_have_count(1)
    expect(desk.locator("#comment-text")).to_have_value(REMARK)


def test_a_comment_that_arrived_with_its_decision_leaves_the_box(desk, cases):
    desk.route(REVIEW, lambda route: (route.fetch(), route.abort()), times=1)
    press(desk, "c", *REMARK, "Escape", "r")
    expect(desk.locator("#report")).to_contain_text("Check the connection")
    press(desk, "r")
    expect(desk.locator("#history")).to_contain_text(REMARK)
    expect(desk.locator("#comment-text")).to_have_value("")
    assert (decided(), comments(cases[0])) == ([(cases[0], "retake")], [REMARK])


def test_an_unsent_comment_is_pointed_out_and_outlasts_the_grid(desk, cases):
    press(desk, "c", *REMARK, "Escape", "j")
    expect(desk.locator("#report")).to_contain_text("is not sent")
    desk.goto("/review/")
    desk.goto(f"/review/{cases[0].pk}/")
    expect(desk.locator("#comment-text")).to_have_value(REMARK)


def test_a_refused_choice_is_shown_again_with_its_ticks(desk):
    press(desk, "l", *"rust", "Shift+Enter", *"healthy", "Enter")
    expect(desk.locator("#chooser [role=alert]")).to_contain_text("both healthy and diseased")
    expect(desk.locator("#chooser[open] :checked")).to_have_count(2)


def test_no_key_decides_a_case_whose_photo_has_not_arrived(page, cases):
    with held_back(page, re.compile(cases[1].photos.get().preview_url)):
        page.goto(f"/review/{cases[0].pk}/")
        press(page, "a")
        expect(page.locator("#case")).to_have_attribute("data-url", f"/review/{cases[1].pk}/")
        press(page, "x")
        expect(page.locator("#held")).to_contain_text("Too early")
    showing(page, cases[1])
    press(page, "b")
    showing(page, cases[2])
    assert decided() == [(cases[0], "confirmed"), (cases[1], "laboratory")]


def stop_the_clock(page):
    page.clock.install(time=0)
    page.clock.pause_at(3600)


def test_keys_without_a_pause_do_not_decide_the_next_case(desk, cases):
    stop_the_clock(desk)
    press(desk, "a")
    expect(desk.locator("#case")).to_have_attribute("data-url", f"/review/{cases[1].pk}/")
    for _ in range(5):
        desk.clock.run_for(200)
        press(desk, "a")
    desk.clock.run_for(300)
    press(desk, "x")
    expect(desk.locator("#case")).to_have_attribute("data-url", f"/review/{cases[2].pk}/")
    assert decided() == [(cases[0], "confirmed"), (cases[1], "unusable")]


def test_a_comment_begun_as_the_next_case_appears_is_for_the_decided_one(desk, cases):
    stop_the_clock(desk)
    press(desk, "r")
    expect(desk.locator("#case")).to_have_attribute("data-url", f"/review/{cases[1].pk}/")
    press(desk, "c", *REMARK)
    showing(desk, cases[0])
    desk.clock.resume()
    press(desk, "Control+Enter")
    showing(desk, cases[1])
    assert (decided(), comments(cases[0])) == ([(cases[0], "retake")], [REMARK])
    press(desk, "c", *"Thanks", "Escape", "a")
    showing(desk, cases[2])
    assert (Review.objects.count(), comments(cases[1])) == (2, ["Thanks"])


def test_words_typed_outside_a_box_press_nothing(desk, cases):
    stop_the_clock(desk)
    for letter in REMARK:
        press(desk, letter)
        desk.clock.run_for(600)
    expect(desk.locator("#held")).to_contain_text("looked like writing")
    expect(desk.locator("[name=left_out]")).not_to_be_checked()
    desk.clock.resume()
    desk.get_by_role("button", name="Unusable").click()
    showing(desk, cases[1])
    assert decided() == [(cases[0], "unusable")]


def test_the_grid_shows_every_ticked_case_before_it_confirms(page, new_case):
    cases = [new_case() for _ in range(8)]
    page.set_viewport_size({"width": 420, "height": 900})
    page.goto("/review/")
    press(page, "Shift+A", "a")
    expect(page.locator("#held")).to_contain_text("Look at these")
    assert not decided()
    last = page.locator("#cases > li").last
    for tile in page.locator("#cases > li").all():
        tile.scroll_into_view_if_needed()
        page.evaluate("new Promise(requestAnimationFrame)")
    expect(last).to_be_in_viewport()
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
    with held_back(page, re.compile("/reviews/confirm/")):
        press(page, "a", "a")
    expect(page.locator("#report")).to_have_text("Confirmed: 8.")
    assert Review.objects.count() == 8 and {fresh(case).outcome for case in cases} == {"confirmed"}


def test_the_grid_does_not_confirm_a_photo_that_has_not_arrived(page, cases):
    with held_back(page, re.compile(cases[2].photos.get().thumbnail_url)):
        page.goto("/review/", wait_until="domcontentloaded")
        press(page, "Shift+A", "a")
        expect(page.locator("#held")).to_contain_text("Look at these")
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
    assert not decided()
    press(page, "a")
    expect(page.locator("#report")).to_have_text("Confirmed: 4.")
