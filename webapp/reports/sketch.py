"""The map of a disease as a drawing for the PDF, with no tiles: a server may not fetch them in bulk."""

import math
from typing import Any

import shapely
from reportlab.graphics.shapes import FILL_EVEN_ODD, Circle, Drawing, Path, Rect, String
from reportlab.lib.colors import HexColor, linearlyInterpolatedColor, white
from shapely.geometry import shape

from webapp.charts import breadth
from webapp.reports.fonts import BOLD, REGULAR
from webapp.reports.paper import GREEN, INK, RULE, TINT

WIDTH, HEIGHT, BORDER = 490, 250, 16
RED, DARKEST = HexColor("#9c2216"), HexColor("#dd9c90")
MIN_LABELLED_SIDE = 24


def sketch(content: dict[str, Any]) -> Drawing:
    """North is up. The content is that of the page's map, and has at least one field."""
    areas = [shape(field["boundary"]) for field in content["shapes"]]
    west, south, east, north = shapely.total_bounds(areas)
    squeeze = math.cos(math.radians((south + north) / 2))
    scale = min((WIDTH - 2 * BORDER) / ((east - west) * squeeze), (HEIGHT - 2 * BORDER) / (north - south))

    def place(positions: Any) -> Any:
        centred = positions - shapely.get_coordinates(shapely.Point((west + east) / 2, (south + north) / 2))
        return centred * [scale * squeeze, scale] + [WIDTH / 2, HEIGHT / 2]

    drawing = Drawing(WIDTH, HEIGHT, Rect(0, 0, WIDTH, HEIGHT, fillColor=None, strokeColor=RULE))
    placed = list(zip(content["shapes"], shapely.transform(areas, place), strict=True))
    for field, area in placed:
        drawing.add(outline(area, field["shade"]))
    for field, area in placed:
        if math.sqrt(area.envelope.area) >= MIN_LABELLED_SIDE:
            counts = " · ".join(figure["text"] for figure in field["figures"])
            add_label(drawing, area, [field["name"], counts] if counts else [field["name"]])
    for point in content["points"]:
        x, y = place([point["longitude"], point["latitude"]])[0]
        if 0 < x < WIDTH and 0 < y < HEIGHT:
            fill, edge = (RED, white) if point["confirmed"] else (white, INK)
            drawing.add(Circle(x, y, 2.6, fillColor=fill, strokeColor=edge, strokeWidth=0.5))
    return drawing


def outline(area: Any, shade: float) -> Path:
    fill = linearlyInterpolatedColor(white, DARKEST, -0.2, 1, shade) if shade else TINT
    path = Path(fillColor=fill, strokeColor=GREEN, fillMode=FILL_EVEN_ODD)
    for ring in shapely.get_rings(shapely.get_parts(area)):
        first, *rest = ring.coords
        path.moveTo(*first)
        for corner in rest:
            path.lineTo(*corner)
        path.closePath()
    return path


def add_label(drawing: Drawing, area: Any, lines: list[str]) -> None:
    """Along the field's northern edge, which leaves its inside to the dots."""
    centre, top = area.centroid, area.bounds[3] - 4
    width = 4.4 * max(map(breadth, lines)) + 6
    plate = {"fillColor": white, "fillOpacity": 0.85, "strokeColor": None}
    drawing.add(Rect(centre.x - width / 2, top + 1, width, -10 * len(lines) - 2, **plate))
    for index, line in enumerate(lines):
        look = {
            "fontName": REGULAR if index else BOLD,
            "fontSize": 8,
            "fillColor": INK,
            "textAnchor": "middle",
        }
        drawing.add(String(centre.x, top - 8 - 10 * index, line, **look))
