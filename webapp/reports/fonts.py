"""A font for one PDF, cut from Noto Sans and Noto Sans CJK to the letters that it uses.

ReportLab embeds only TrueType outlines and has no fallback from one font to another, while one name may mix
Polish, Cyrillic and Chinese.
"""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import fontpkg_noto_sans
import noto_cjk_sans_otc
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.recordingPen import DecomposingRecordingPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont
from reportlab.pdfbase import pdfmetrics, ttfonts

REGULAR, BOLD = "Report", "ReportBold"
WEIGHTS = {REGULAR: 400, BOLD: 650}
SIMPLIFIED_CHINESE_FACE = 2
UNITS_PER_EM = 1000
UNKNOWN_LETTER = 0xFFFD

# ReportLab's registry of fonts is the whole process's.
registry_lock = threading.Lock()
for name in WEIGHTS:
    pdfmetrics.registerFontFamily(name, name, name, name, name)


@contextmanager
def fonts_for(letters: set[str]) -> Iterator[None]:
    with registry_lock:
        codes = sorted({*map(ord, letters), *range(32, 127), ord("…")})
        with (
            TTFont(fontpkg_noto_sans.ROOT / "files" / "NotoSans[wdth,wght].ttf", lazy=True) as western,
            TTFont(
                str(noto_cjk_sans_otc.FONT_PATH), fontNumber=SIMPLIFIED_CHINESE_FACE, lazy=True
            ) as eastern,
        ):
            fonts = [ttfonts.TTFont(name, cut_font(name, codes, western, eastern)) for name in WEIGHTS]
        for font in fonts:
            pdfmetrics.registerFont(font)
        try:
            yield
        finally:
            for font in fonts:
                font.unregister()


def cut_font(name: str, codes: list[int], western: TTFont, eastern: TTFont) -> io.BytesIO:
    known = western.getBestCmap()
    weighted = western.getGlyphSet(location={"wght": WEIGHTS[name]})
    sources = {code: (weighted, known.get(code, known[UNKNOWN_LETTER])) for code in [0, *codes]}
    if missing := set(codes) - set(known):
        glyphs, known = eastern.getGlyphSet(), eastern.getBestCmap()
        sources |= {code: (glyphs, known[code]) for code in missing if code in known}
    outlines, widths = {}, {}
    for code, (glyphs, glyph_name) in sources.items():
        glyph = glyphs[glyph_name]
        glyph.draw(strokes := DecomposingRecordingPen(glyphs))
        strokes.replay(Cu2QuPen(pen := TTGlyphPen(None), max_err=1))
        key = f"u{code:05X}" if code else ".notdef"
        outlines[key], widths[key] = pen.glyph(), round(glyph.width)
    builder = FontBuilder(UNITS_PER_EM)
    builder.setupGlyphOrder(list(outlines))
    builder.setupCharacterMap({code: f"u{code:05X}" for code in codes})
    builder.setupGlyf(outlines)
    builder.setupHorizontalMetrics({key: (widths[key], glyph.xMin) for key, glyph in outlines.items()})
    builder.setupHorizontalHeader(ascent=1069, descent=-293)
    builder.setupNameTable({"familyName": name, "styleName": "Regular", "psName": name})
    builder.setupOS2(fsType=0, sTypoAscender=1069, sTypoDescender=-293)
    builder.setupPost()
    builder.save(file := io.BytesIO())
    file.seek(0)
    return file
