import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageOps

from mlcore import read_photo
from mlcore.datasets import duplicates
from mlcore.datasets.duplicates import near_duplicates
from mlcore.images import fingerprints
from mlcore.synthetic import LABELS, draw_leaf
from tests.fixtures.archives import blotches, encoded

LEAVES = {label: draw_leaf(label, 0, 300) for label in LABELS}


def saved(image, quality=85):
    return fingerprints.fingerprint(
        read_photo(io.BytesIO(encoded(image, quality=quality)), side=fingerprints.SIDE).image
    )


ORIGINALS = {label: fingerprints.fingerprint(leaf) for label, leaf in LEAVES.items()}
COPIES = {
    "compressed": lambda leaf: saved(leaf, 40),
    "shrunk": lambda leaf: saved(leaf.resize((113, 113))),
    "stretched": lambda leaf: saved(leaf.resize((1029, 771))),
    "brightened": lambda leaf: saved(ImageEnhance.Brightness(leaf).enhance(1.1)),
    "darkened": lambda leaf: saved(ImageEnhance.Brightness(leaf).enhance(0.85)),
}


@pytest.mark.parametrize("change", COPIES)
def test_copies_are_found(change):
    copies = {f"{label} copy": COPIES[change](leaf) for label, leaf in LEAVES.items()}
    assert near_duplicates(ORIGINALS | copies) == [[label, f"{label} copy"] for label in sorted(LABELS)]


def test_turned_mirrored_and_recoloured_photos_are_not_copies():
    leaf = LEAVES["healthy"]
    others = [leaf.rotate(90), leaf.rotate(180), leaf.rotate(5), ImageOps.mirror(leaf), leaf.convert("L")]
    assert near_duplicates(ORIGINALS | {str(index): saved(image) for index, image in enumerate(others)}) == []


def test_a_small_seed_pointing_another_way_is_not_a_copy():
    def board(degrees):
        image = Image.new("RGB", (320, 240), (60, 50, 40))
        pen, turn = ImageDraw.Draw(image), np.linspace(0, 2 * np.pi, 30)
        pen.rectangle((20, 15, 300, 225), (200, 200, 195))
        seed = 13 * (np.cos(turn) + 0.6j * np.sin(turn) * np.sin(turn / 2)) * np.exp(1j * np.radians(degrees))
        pen.polygon([(160 + point.real, 120 + point.imag) for point in seed], (110, 90, 60))
        return saved(image)

    assert near_duplicates({str(degrees): board(degrees) for degrees in range(0, 360, 15)}) == []


def test_copies_are_found_across_blocks_and_in_crowds(monkeypatch):
    monkeypatch.setattr(duplicates, "ROWS", 8)
    monkeypatch.setattr(duplicates, "COLUMNS", 16)
    prints = {
        f"{n:03}": fingerprints.fingerprint(Image.open(io.BytesIO(blotches(str(n))))) for n in range(150)
    }
    crowd = {f"crowd {n:02}": ORIGINALS["rust"] for n in range(40)}
    found = near_duplicates(prints | {f"{name} copy": value for name, value in prints.items()} | crowd)
    assert found == [*([name, f"{name} copy"] for name in prints), list(crowd)]


def test_none_one_and_blank_photos():
    blanks = {colour: saved(Image.new("RGB", (40, 40), colour)) for colour in ("black", "white", "green")}
    assert near_duplicates({}) == near_duplicates({"one": ORIGINALS["rust"]}) == near_duplicates(blanks) == []


def test_the_stored_layout_of_a_fingerprint():
    image = Image.new("RGB", (32, 32), (50, 50, 50))
    image.putpixel((1, 0), (200, 200, 200))
    assert fingerprints.fingerprint(image) == bytes([50, 200] + [50] * 1022 + [128] * 128)
