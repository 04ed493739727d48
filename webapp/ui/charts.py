"""Charts as ReportLab drawings, which a page shows through `parts/chart.html` and a PDF takes as they are."""

import base64
import math
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any

from django.utils.formats import date_format
from reportlab.graphics import renderSVG
from reportlab.graphics.charts.lineplots import LinePlot
from reportlab.graphics.shapes import Drawing, Line, String
from reportlab.graphics.widgets.markers import makeMarker
from reportlab.lib.attrmap import AttrMap, AttrMapValue
from reportlab.lib.colors import HexColor

Series = Mapping[str, Sequence[tuple[Any, float | None]]]

WIDTH, PLOT_HEIGHT, LEFT, RIGHT = 390, 150, 54, 34
FONT_SIZE, LINE_HEIGHT = 14, 20
INK, GRID = HexColor("#2b352d"), HexColor("#dcdcd2")
# A series differs from the others in colour, marker and dashes, so that any one of them tells it apart.
LOOKS = [
    (HexColor("#0066a8"), "FilledCircle", None),
    (HexColor("#c44f00"), "FilledSquare", [7, 3]),
    (HexColor("#007a58"), "FilledTriangle", [2, 3]),
    (HexColor("#a8457e"), "FilledDiamond", [9, 3, 2, 3]),
    (HexColor("#333333"), "Circle", [13, 4]),
    (HexColor("#8a6a00"), "Square", [4, 6]),
]
MAX_SERIES = len(LOOKS)
MAX_MARKED_POINTS = 30
KEY_LETTERS = 44


class Chart(Drawing):
    """A drawing that can stand in an `<img>`, since the content security policy forbids its styles inline."""

    _attrMap = AttrMap(BASE=Drawing, description=AttrMapValue(None))
    description = ""

    def data_url(self) -> str:
        svg = renderSVG.drawToString(self).encode()
        return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"


def line_chart(
    series: Series,
    *,
    x_title: str,
    y_title: str,
    percent: bool = False,
    x_percent: bool = False,
    reach: Sequence[float] = (0,),
    font: str = "Helvetica",
) -> Chart:
    """Lines through (x, y) points; x may be dates. `percent` shows shares from 0 to 1 as percentages.

    The y axis spans `reach` as well as the points. Points without a finite y are left out.
    A series with no points is not shown, but uses up its look. Looks repeat after `MAX_SERIES` lines.
    """
    lines = {
        str(name): [(x, y) for x, y in points if y is not None and math.isfinite(y)]
        for name, points in series.items()
    }
    keys = {index: name for index, name in enumerate(lines) if lines[name]}
    columns = 2 if all(breadth(name) <= KEY_LETTERS // 2 - 2 for name in keys.values()) else 1
    base = LINE_HEIGHT * (math.ceil(len(keys) / columns) + 2.5)
    chart = Chart(WIDTH, base + PLOT_HEIGHT + 1.7 * LINE_HEIGHT)
    chart.description = f"{y_title} / {x_title}: {', '.join(keys.values())}"
    if any(lines.values()):
        plot = _plot_lines(list(lines.values()), percent, x_percent, reach, font)
        plot.x, plot.y, plot.width, plot.height = LEFT, base, WIDTH - LEFT - RIGHT, PLOT_HEIGHT
        chart.add(plot)
    chart.add(_caption(2, chart.height - FONT_SIZE, y_title, font))
    chart.add(_caption((WIDTH + LEFT - RIGHT) / 2, base - 2 * LINE_HEIGHT, x_title, font, "middle"))
    for place, (index, name) in enumerate(keys.items()):
        row, column = divmod(place, columns)
        _add_key(chart, 4 + column * WIDTH / 2, base - LINE_HEIGHT * (row + 3), index, name, font)
    return chart


def _plot_lines(
    lines: list[list], percent: bool, x_percent: bool, reach: Sequence[float], font: str
) -> LinePlot:
    plot = LinePlot()
    dated = any(isinstance(x, date) for line in lines for x, _ in line)
    drawn = {index: line for index, line in enumerate(lines) if line}
    plot.data = [[(x.toordinal() if dated else x, y) for x, y in line] for line in drawn.values()]
    for place, (index, line) in enumerate(drawn.items()):
        style = plot.lines[place]
        style.strokeColor, _, style.strokeDashArray = LOOKS[index % MAX_SERIES]
        style.strokeWidth = 1.8
        if len(line) <= MAX_MARKED_POINTS:
            style.symbol = _marker(index)
    xs, ys = zip(*(point for line in plot.data for point in line), strict=True)
    if dated:
        _set_axis(plot.xValueAxis, _day_ticks(min(xs), max(xs)), _day_format(max(xs) - min(xs)), font)
        plot.xValueAxis.valueMax = max(*xs, *plot.xValueAxis.valueSteps)
    else:
        _set_axis(plot.xValueAxis, round_ticks(xs), _number_format(x_percent), font)
    _set_axis(plot.yValueAxis, round_ticks([*reach, *ys]), _number_format(percent), font)
    plot.yValueAxis.visibleGrid, plot.yValueAxis.gridStrokeColor = True, GRID
    plot.yValueAxis.labels.dx, plot.xValueAxis.labels.dy = -9, -7
    plot.yValueAxis.visibleAxis = plot.yValueAxis.visibleTicks = False
    return plot


def _set_axis(axis: Any, ticks: list, text: Callable[[float], str], font: str) -> None:
    axis.valueMin, axis.valueMax, axis.valueSteps, axis.labelTextFormat = ticks[0], ticks[-1], ticks, text
    axis.strokeColor = axis.labels.fillColor = INK
    axis.labels.fontName, axis.labels.fontSize = font, FONT_SIZE


def round_ticks(values: Sequence[float]) -> list[float]:
    """At most seven round numbers that span the values; whole ones for whole values."""
    low, high = min(values), max(values)
    span = high - low or abs(high) or 1
    unit = 10.0 ** math.floor(math.log10(span / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= span / 5)
    if all(isinstance(value, int) for value in values):
        step = max(step, 1)
    first, last = math.floor(low / step), math.ceil(high / step - 1e-9)
    return [index * step for index in range(first, max(last, first + 1) + 1)]


def _day_ticks(first: int, last: int) -> list[int]:
    """Over longer spans the ticks are whole weeks apart."""
    if first == last:
        return [first - 1, first, first + 1]
    step = math.ceil((last - first) / 4)
    return list(range(first, last + 1, step if last - first < 7 else 7 * math.ceil(step / 7)))


def _day_format(days: int) -> Callable[[float], str]:
    style = "YEAR_MONTH_FORMAT" if days > 365 else "MONTH_DAY_FORMAT"
    return lambda day: date_format(date.fromordinal(round(day)), style)


def _number_format(percent: bool) -> Callable[[float], str]:
    return lambda value: f"{value * 100:g}%" if percent else f"{value:,g}"


def _marker(index: int) -> Any:
    colour, shape, _ = LOOKS[index % MAX_SERIES]
    symbol = makeMarker(shape, size=6.5, strokeColor=colour, strokeWidth=1.2)
    symbol.fillColor = colour if shape.startswith("Filled") else None
    return symbol


def _caption(x: float, y: float, text: str, font: str, anchor: str = "start") -> String:
    # Control characters are not allowed in SVG.
    printable = "".join(letter if letter.isprintable() else " " for letter in str(text))
    return String(x, y, printable, fontName=font, fontSize=FONT_SIZE, fillColor=INK, textAnchor=anchor)


def _add_key(chart: Chart, x: float, y: float, index: int, name: str, font: str) -> None:
    colour, _, dashes = LOOKS[index % MAX_SERIES]
    chart.add(Line(x, y, x + 34, y, strokeColor=colour, strokeWidth=1.8, strokeDashArray=dashes))
    symbol = _marker(index)
    symbol.x, symbol.y = x + 17, y
    chart.add(symbol)
    # Labels of one crop often differ only at the end.
    kept = len(name) * KEY_LETTERS // (breadth(name) or 1)
    shown = name if kept >= len(name) else f"{name[: kept // 3]}…{name[-kept * 2 // 3 + 1 :]}"
    chart.add(_caption(x + 40, y - 4, shown, font))


def breadth(text: str) -> int:
    """In Latin letters, of which a Chinese character takes two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
