"""Fields' names on the PDF's map, each clear of the others and inside the frame."""

import math
from collections.abc import Iterator
from typing import Any

import shapely
from django.utils.text import Truncator
from reportlab.graphics.shapes import Drawing, Line, Rect, String
from reportlab.lib.colors import white

from webapp.charts import breadth
from webapp.reports.fonts import BOLD, REGULAR
from webapp.reports.paper import INK

FONT_SIZE, LINE, LETTER = 8, 10, 4.8
LONGEST_NAME = 40
MOST_CAPTIONS = 150
"""More than ever fit, so the search for room is bounded."""
DISTANCES = (6, 18, 32, 50, 75, 105)
BEARINGS = (90, 270, 0, 180, 45, 135, 225, 315, 20, 160, 200, 340, 70, 110, 250, 290)


def add_captions(drawing: Drawing, placed: list[tuple[dict[str, Any], Any]], keep_clear: Any) -> int:
    """The fields with most disease choose first. Returns how many found no room."""
    frame, taken = shapely.box(1, 1, drawing.width - 1, drawing.height - 1), [keep_clear]
    areas = shapely.STRtree([area for _field, area in placed])
    ranked = sorted(placed, key=lambda pair: (-pair[0]["shade"], not pair[0]["figures"]))
    unnamed = len(placed)
    for field, area in ranked[:MOST_CAPTIONS]:
        lines = _lines(field)
        size = LETTER * max(map(breadth, lines)) + 6, LINE * len(lines) + 2
        for plate in _plates(area, *size):
            inside = area.contains(plate)
            # A caption over another field would seem to be that field's.
            clear = inside or (frame.contains(plate) and not areas.query(plate, "intersects").size)
            leader = shapely.shortest_line(plate, area)
            if clear and not shapely.intersects([[plate], [leader]], taken).any():
                _draw(drawing, plate, leader, lines)
                taken.append(plate)
                unnamed -= 1
                break
    return unnamed


def _lines(field: dict[str, Any]) -> list[str]:
    name = Truncator(field["name"]).chars(LONGEST_NAME)
    return [name, *(figure["text"] for figure in field["figures"])]


def _plates(area: Any, width: float, height: float) -> Iterator[Any]:
    """Inside the field's northern edge, which leaves the rest to the dots; in its middle; then around it."""
    west, south, east, north = area.bounds
    x, y, middle = (west + east) / 2, (south + north) / 2, area.point_on_surface()
    centres = [(x, north - height / 2 - 3), (middle.x, middle.y)]
    for distance in DISTANCES:
        across, up = (east - west + width) / 2 + distance, (north - south + height) / 2 + distance
        turns = map(math.radians, BEARINGS)
        centres += [(x + across * math.cos(turn), y + up * math.sin(turn)) for turn in turns]
    for x, y in centres:
        yield shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def _draw(drawing: Drawing, plate: Any, leader: Any, lines: list[str]) -> None:
    west, south, east, north = plate.bounds
    if leader.length:
        drawing.add(Line(*shapely.get_coordinates(leader).flat, strokeColor=INK, strokeWidth=0.4))
    drawing.add(
        Rect(west, south, east - west, north - south, fillColor=white, fillOpacity=0.85, strokeColor=None)
    )
    for index, line in enumerate(lines):
        look = {"fontName": REGULAR if index else BOLD, "fontSize": FONT_SIZE, "textAnchor": "middle"}
        drawing.add(String((west + east) / 2, north - 9 - LINE * index, line, fillColor=INK, **look))
