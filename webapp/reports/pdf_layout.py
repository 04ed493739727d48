"""Laying out a PDF: headings, tables, drawings and photos on A4, with page numbers."""

import io
import unicodedata
from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape

from reportlab.graphics.shapes import Drawing, String
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.platypus import CondPageBreak, Flowable, Paragraph, SimpleDocTemplate, Table

from mlcore.batches import batched
from webapp.reports.fonts import BOLD, REGULAR, fonts_for
from webapp.ui.charts import breadth

MARGIN = 18 * mm
FRAME_PADDING = 6
WIDTH = A4[0] - 2 * MARGIN
INK, MUTED, GREEN = HexColor("#18211a"), HexColor("#515b52"), HexColor("#1c6339")
RULE, TINT = HexColor("#d8d7ca"), HexColor("#eef2e8")


def _style(size: float, font: str = REGULAR, colour: Any = INK, **more: Any) -> ParagraphStyle:
    return ParagraphStyle("", fontName=font, fontSize=size, leading=1.35 * size, textColor=colour, **more)


STYLES = {
    "title": _style(22, BOLD, GREEN, spaceAfter=3),
    "heading": _style(13, BOLD, GREEN, spaceBefore=16, spaceAfter=4),
    "subheading": _style(10.5, BOLD, spaceBefore=8, spaceAfter=2),
    "body": _style(10, spaceAfter=5),
    "note": _style(8.5, colour=MUTED, spaceBefore=3, spaceAfter=5),
    "cell": _style(9),
    "number": _style(9, alignment=2),
    "head cell": _style(8.5, BOLD, MUTED),
    "head number": _style(8.5, BOLD, MUTED, alignment=2),
}


class Paper:
    """Collects the content, and the letters that its font will need. All text is taken literally."""

    def __init__(self, footer: str) -> None:
        self.story: list[Flowable] = []
        self.letters: set[str] = set()
        self.footer = self.noted(footer)

    def noted(self, text: object) -> str:
        # Marks are not positioned on their letters here, so they are joined to them first.
        whole = unicodedata.normalize("NFC", str(text))
        printable = "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in whole)
        self.letters.update(printable)
        return printable

    def paragraph(self, text: object, look: str) -> Paragraph:
        plain, chosen = self.noted(text), STYLES[look]
        # Chinese has no spaces to break its lines at.
        if breadth(plain) > len(plain):
            chosen = chosen.clone("", wordWrap="CJK")
        return Paragraph(escape(plain).replace("\n", "<br/>"), chosen)

    def write(self, text: object, look: str = "body") -> None:
        self.story.append(self.paragraph(text, look))

    def heading(self, text: object, room: float = 35 * mm, look: str = "heading") -> None:
        """Starts a new page unless there is room for the heading and the start of what follows."""
        self.story.append(CondPageBreak(room))
        self.write(text, look)

    def table(
        self, headings: Sequence[str], rows: Sequence[Sequence[object]], widths: Sequence[int], words: int
    ) -> None:
        """The first `words` columns hold words, and the rest numbers. Widths are relative."""
        looks = ["cell" if column < words else "number" for column in range(len(headings))]
        cells = [
            [self.paragraph(text, prefix + look) for text, look in zip(row, looks, strict=True)]
            for prefix, row in [("head ", headings), *(("", row) for row in rows)]
        ]
        rules = [
            ("BACKGROUND", (0, 0), (-1, 0), TINT),
            ("LINEBELOW", (0, 0), (-1, -1), 0.4, RULE),
            ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ]
        columns = [WIDTH * width / sum(widths) for width in widths]
        self.story.append(Table(cells, columns, style=rules, repeatRows=1, spaceAfter=6))

    def side_by_side(self, items: Sequence[Any], across: int) -> None:
        flush = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("LEFTPADDING", (0, 0), (-1, -1), 0)]
        for row in batched(items, across):
            self.story.append(
                Table([row], [WIDTH / across] * len(row), style=flush, hAlign="LEFT", spaceAfter=4)
            )

    def drawings(self, drawings: Sequence[Drawing], across: int = 2) -> None:
        for drawing in drawings:
            for shape in drawing.contents:
                if isinstance(shape, String):
                    shape.text = self.noted(shape.text)
            drawing.renderScale = (WIDTH / across - FRAME_PADDING) / drawing.width
        self.side_by_side(drawings, across)

    def draw_footer(self, canvas: Any, document: SimpleDocTemplate) -> None:
        canvas.setFont(REGULAR, 8)
        canvas.setFillColor(MUTED)
        canvas.drawString(MARGIN, 10 * mm, self.footer)
        canvas.drawRightString(MARGIN + WIDTH, 10 * mm, str(document.page))

    def pdf(self, title: str) -> bytes:
        margins = {f"{side}Margin": MARGIN - FRAME_PADDING for side in ("left", "right", "top", "bottom")}
        file = io.BytesIO()
        document = SimpleDocTemplate(file, pagesize=A4, title=title, author="Leafscout", **margins)
        with fonts_for(self.letters):
            document.build(self.story, onFirstPage=self.draw_footer, onLaterPages=self.draw_footer)
        return file.getvalue()
