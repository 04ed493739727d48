"""Checking a dataset, and acting on what was found."""

from django.db.models import Count, QuerySet
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.api.access import caller
from webapp.api.conventions import validated
from webapp.api.datasets.common import DatasetPart, SelectionSerializer, selected
from webapp.api.datasets.items import EditOutcomeSerializer, outcome
from webapp.datasets.health import fix_findings, open_findings, start_check, thin_labels
from webapp.datasets.models import Finding, HealthCheck, Item

KINDS = f"One of {', '.join(Finding.Kind.values)}."


class DatasetHealthSerializer(serializers.Serializer):
    job = serializers.IntegerField(allow_null=True)
    checked_at = serializers.DateTimeField(allow_null=True)
    disputed = serializers.IntegerField(help_text="Photos under two labels; list them with `state=disputed`.")
    thin_labels = serializers.DictField(child=serializers.IntegerField())
    findings = serializers.DictField(child=serializers.IntegerField(), help_text="Open ones, by kind.")


class HealthView(DatasetPart):
    serializer_class = DatasetHealthSerializer

    @extend_schema(operation_id="subjects_health_retrieve")
    def report(self, request: Request, slug: str) -> Response:
        check = HealthCheck.objects.filter(subject=self.subject).first() or HealthCheck()
        by_kind = open_findings(self.subject, caller(request)).order_by().values_list("kind")
        health = {
            "job": check.job_id,
            "checked_at": check.finished_at,
            "disputed": Item.objects.disputed(self.subject).values("photo").distinct().count(),
            "thin_labels": {label.name: photos for label, photos in thin_labels(self.subject)},
            "findings": dict(by_kind.annotate(Count("pk"))),
        }
        return Response(DatasetHealthSerializer(health).data)

    @extend_schema(request=None, responses={202: DatasetHealthSerializer})
    def start(self, request: Request, slug: str) -> Response:
        """Start a check, unless one is under way."""
        start_check(subject=self.subject, user=caller(request))
        return Response(self.report(request, slug).data, 202)


class FindingSerializer(serializers.ModelSerializer):
    kind = serializers.CharField(help_text=KINDS)
    label = serializers.CharField(source="item.label.name")  # type: ignore[assignment]
    suggestion = serializers.CharField(source="suggestion.name", allow_null=True)

    class Meta:
        model = Finding
        fields = ["id", "kind", "item", "label", "twin", "suggestion", "score"]


class FindingChoiceSerializer(SelectionSerializer):
    kind = serializers.RegexField(f"^({'|'.join(Finding.Kind.values)})$", help_text=KINDS)


class FindingViewSet(DatasetPart):
    queryset = Finding.objects.all()
    serializer_class = FindingSerializer

    def chosen(self) -> tuple[str, QuerySet[Finding]]:
        given = validated(FindingChoiceSerializer, self.request.data)
        findings = open_findings(self.subject, caller(self.request)).filter(kind=given["kind"])
        return given["kind"], selected(given, findings)

    @extend_schema(parameters=[OpenApiParameter("kind", enum=Finding.Kind.values)])
    def list(self, request: Request, slug: str) -> Response:
        kinds = [kind for kind in Finding.Kind.values if request.query_params.get("kind", kind) == kind]
        return self.paged(
            open_findings(self.subject, caller(request)).filter(kind__in=kinds), FindingSerializer
        )

    @extend_schema(request=FindingChoiceSerializer, responses=EditOutcomeSerializer)
    @action(["post"], detail=False)
    def fix(self, request: Request, slug: str) -> Response:
        """Relabel suspects as suggested; remove the photos of other findings, and both of a near-conflict."""
        kind, findings = self.chosen()
        return outcome(fix_findings(subject=self.subject, kind=kind, findings=findings))

    @extend_schema(request=FindingChoiceSerializer, responses=EditOutcomeSerializer)
    @action(["post"], detail=False)
    def dismiss(self, request: Request, slug: str) -> Response:
        """Later checks do not raise these again."""
        return outcome(None, self.chosen()[1].update(dismissed=True))
