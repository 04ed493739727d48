import numpy as np
from PIL import Image, ImageFilter

from mlcore.images.quality import measure
from mlcore.synthetic import draw_leaf

LEAF = draw_leaf("leaf_spot", 3, 256)


def test_a_sharp_leaf_before_a_soft_background_passes_at_any_size():
    for image in (LEAF, draw_leaf("healthy", 0, 256), draw_leaf("healthy", 1, 600)):
        assert not measure(image).blurred and not measure(image).dark


def test_missed_focus_and_a_shaken_camera_are_blurred():
    shaken = np.mean([np.roll(LEAF, (step, step), (0, 1)) for step in range(16)], axis=0)[16:, 16:]
    assert measure(LEAF.filter(ImageFilter.GaussianBlur(3))).blurred
    assert measure(Image.fromarray(shaken.astype(np.uint8))).blurred


def test_underexposure_is_dark_but_a_black_backdrop_is_not():
    dim = measure(LEAF.point(lambda level: level // 5))
    backdrop = Image.new("RGB", (512, 512))
    backdrop.paste(LEAF)
    assert dim.dark and not dim.blurred
    assert not measure(backdrop).dark


def test_degenerate_photos_are_measured():
    assert all(measure(Image.new("RGB", size, "white")).blurred for size in [(1, 1), (5000, 1), (300, 300)])
