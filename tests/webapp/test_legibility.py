"""The tour's check for overlapping and clipped text sees such text, and passes what is sound."""

import pytest

from tests.fixtures.legibility import illegible

WORDS = "Angular leaf spot"
NARROW = "width: 40px; white-space: nowrap"
ELLIPSIS = "overflow: hidden; text-overflow: ellipsis"


@pytest.mark.parametrize(
    ("html", "fault"),
    [
        (f'<div style="display: flex"><p style="{NARROW}">{WORDS}</p><p>Rust</p></div>', "overlaps “Rust”"),
        (f'<div style="overflow: auto"><div style="height: 4px">{WORDS}</div>Rust</div>', "overlaps “Rust”"),
        (f'<p style="width: 40px; line-height: 4px">{WORDS}</p>', "overlaps “Angular"),
        (f'{WORDS}<input name="note" style="margin-left: -30px">', "overlaps the control note"),
        (f'<p style="{NARROW}; overflow: hidden">{WORDS}</p>', "is cut off"),
        (f'<p style="width: 40px; height: 20px; overflow: hidden">{WORDS}</p>', "is cut off"),
        (f'<p style="{NARROW}; border: 1px solid">{WORDS}</p>', "sticks out of its frame"),
        (f'<p style="margin-left: -30px">{WORDS}</p>', "is off the screen"),
        (f'<p style="width: 40px; line-height: 1">{WORDS}</p>', None),
        (f'<p style="{NARROW}; overflow: auto; float: left">{WORDS}</p><p>Rust</p>', None),
        (f'<p style="{NARROW}; {ELLIPSIS}; float: left">{WORDS}</p><p>Rust</p>', None),
        (f'{WORDS}<p style="position: fixed; top: 8px; margin: 0; background: white">Rust</p>', None),
        (f"<details><summary>Rust</summary>{WORDS}</details>Blight", None),
    ],
)
def test_faults_are_told_from_sound_layouts(new_page, html, fault):
    page = new_page(None)
    page.set_content(f"<!doctype html>{html}")
    found = illegible(page.locator("html"))
    assert any(fault in each for each in found) if fault else found == []
