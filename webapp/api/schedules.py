"""Retraining schedules."""

from copy import copy
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from webapp.api.access import IsAdminOrReading, IsReviewer, caller
from webapp.api.locking import LockingUpdate
from webapp.api.recipes import BySubject, SubjectField
from webapp.training.models import Schedule
from webapp.training.scheduling import EDITABLE, run_schedule, save_schedule


class ScheduleSerializer(serializers.ModelSerializer):
    subject = SubjectField()
    description = serializers.CharField(source="__str__", read_only=True)
    next_runs = serializers.ListField(child=serializers.DateTimeField(), read_only=True)

    class Meta:
        model = Schedule
        fields = ["id", "subject", *EDITABLE, "description", "next_runs"]

    def changed(self, values: dict[str, Any]) -> Schedule:
        schedule = copy(self.instance) if isinstance(self.instance, Schedule) else Schedule()
        for name, value in values.items():
            setattr(schedule, name, value)
        return schedule

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        schedule = self.changed(attrs)
        if isinstance(self.instance, Schedule) and schedule.subject_id != self.instance.subject_id:
            raise serializers.ValidationError({"subject": "A schedule cannot move to another subject."})
        schedule.clean()
        return attrs

    def save(self, **kwargs: Any) -> Schedule:
        self.instance = saved = save_schedule(self.changed(self.validated_data))
        return saved


class ScheduledRunSerializer(serializers.Serializer):
    job = serializers.IntegerField(allow_null=True, help_text="Null where the same run is waiting already.")


class ScheduleViewSet(LockingUpdate, viewsets.ModelViewSet):
    """Set `paused` to pause or resume. The history is at runs/."""

    queryset = Schedule.objects.select_related("subject")
    serializer_class = ScheduleSerializer
    permission_classes = [IsReviewer, IsAdminOrReading]
    filterset_class = BySubject

    @extend_schema(request=None, responses={202: ScheduledRunSerializer})
    @action(["post"], detail=True)
    def run(self, request: Request, pk: str) -> Response:
        """Run it now."""
        return Response({"job": run_schedule(schedule=self.get_object(), user=caller(request)).job_id}, 202)
