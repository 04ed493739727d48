"""A report's charts, for the dashboard and the PDF."""

from collections import defaultdict

from django.utils.translation import gettext as _

from webapp.charts import MAX_SERIES, Chart, line_chart
from webapp.reports.figures import DiseaseReport

MAX_INCIDENCE_CHARTS = 4


def weekly_charts(report: DiseaseReport, font: str = "Helvetica") -> list[Chart]:
    """Confirmed and unreviewed have a chart each, in which a disease keeps its look."""
    titles = {"confirmed": _("Confirmed observations"), "unreviewed": _("Unreviewed observations")}
    charts = []
    for state, title in titles.items():
        # Diseases lead the report's labels, so their places are the same in every row.
        series = {
            label.name: [(week.since, getattr(week.labels[place], state).count) for week in report.weeks]
            for place, label in enumerate(report.diseases[:MAX_SERIES])
        }
        if any(count for points in series.values() for _week, count in points):
            charts.append(line_chart(series, x_title=_("Week starting"), y_title=title, font=font))
    return charts


def incidence_charts(report: DiseaseReport, font: str = "Helvetica") -> list[Chart]:
    """A chart for each of the worst diseases, with a line for each of its worst fields."""
    by_disease: dict[str, dict[str, list]] = defaultdict(dict)
    for curve in report.incidence:
        if curve.audpc and len(lines := by_disease[curve.label.name]) < MAX_SERIES:
            lines[curve.field.name] = [(point.day, point.share) for point in curve.days]
    return [
        line_chart(
            lines, x_title=_("Visit"), y_title=_("%s: plants affected") % name, percent=True, font=font
        )
        for name, lines in list(by_disease.items())[:MAX_INCIDENCE_CHARTS]
    ]
