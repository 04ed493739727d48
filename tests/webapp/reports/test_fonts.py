from fontTools.ttLib import TTFont

from webapp.reports.fonts import REGULAR, cut_font


def test_each_script_has_its_own_shapes_and_others_the_replacement_sign():
    letters = "\ufffdŁệїλ锈銹あ녹🌱"
    font = TTFont(cut_font(REGULAR, [*map(ord, letters)]))
    *drawn, unknown = [tuple(font["glyf"][font.getBestCmap()[ord(letter)]].coordinates) for letter in letters]
    assert all(drawn) and len(set(drawn)) == len(drawn)
    assert unknown == drawn[0]
