"""What a report holds. The dashboard, the PDF and the API all show these."""

from datetime import date
from typing import Literal

from pydantic import BaseModel
from pydantic import Field as Described


class Named(BaseModel):
    id: int
    name: str

    def __str__(self) -> str:
        return self.name


class ReportLabel(Named):
    healthy: bool
    notifiable: bool
    incidence_threshold: float | None = Described(description="In percent.")


class Figure(BaseModel):
    count: int
    query: str = Described(description="Selects exactly what was counted, from observations or from visits.")


class LabelCounts(BaseModel):
    label: int
    confirmed: Figure
    unreviewed: Figure = Described(description="The model is sure, and no agronomist has looked.")


class FieldCounts(BaseModel):
    field: Named | None
    observations: Figure
    unsure: Figure
    labels: list[LabelCounts]


class WeekCounts(BaseModel):
    """Monday to Sunday on the farm's calendar, cut to the period."""

    since: date
    until: date
    labels: list[LabelCounts]


class FirstDetection(BaseModel):
    field: Named
    label: ReportLabel
    day: date
    source: Literal["confirmed", "visit", "unreviewed"]
    evidence: Figure


class IncidenceOnDay(BaseModel):
    day: date
    affected: int
    inspected: int
    share: float
    low: float = Described(description="Of Wilson's 95% interval.")
    high: float
    visits: Figure


class IncidenceCurve(BaseModel):
    field: Named
    label: ReportLabel
    days: list[IncidenceOnDay]
    audpc: float | None = Described(description="In percent-days; null with fewer than two days.")
    visits: Figure

    @property
    def latest(self) -> IncidenceOnDay:
        return self.days[-1]

    @property
    def over_threshold(self) -> bool:
        threshold = self.label.incidence_threshold
        return threshold is not None and 100 * self.latest.affected / self.latest.inspected > threshold

    @property
    def ever_found(self) -> bool:
        return any(day.affected for day in self.days)


class SeverityRating(BaseModel):
    """People's ratings of the plants that were confirmed with a disease."""

    field: Named | None
    label: ReportLabel
    mean: float = Described(description="In percent.")
    audpc: float | None = Described(description="Of the daily means, in percent-days.")
    rated: Figure


class ReviewBacklog(BaseModel):
    in_period: Figure
    unsure: Figure = Described(description="Those in the period of which the model is not sure.")
    earlier: Figure = Described(description="Taken before the period.")
    at_laboratory: Figure = Described(description="From the period or before it, as is `awaiting_photo`.")
    awaiting_photo: Figure
    oldest_day: date | None
    oldest: Figure | None


class DiseaseReport(BaseModel):
    subject: Named
    of_diseases: bool = Described(description="False where the labels are species or orientations.")
    farm: Named | None
    field: Named | None
    since: date
    until: date
    observations: Figure
    reviewed: Figure
    visits: Figure
    labels: list[ReportLabel] = Described(description="Those with any count; commonest first, healthy last.")
    totals: list[LabelCounts]
    fields: list[FieldCounts]
    weeks: list[WeekCounts]
    first_detections: list[FirstDetection]
    suspected: list[FirstDetection] = Described(description="Would be first detections, if confirmed.")
    incidence: list[IncidenceCurve]
    severity: list[SeverityRating]
    backlog: ReviewBacklog

    @property
    def diseases(self) -> list[ReportLabel]:
        return [label for label in self.labels if not label.healthy]

    @property
    def has_records(self) -> bool:
        return bool(self.observations.count or self.visits.count)
