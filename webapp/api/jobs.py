"""Following and stopping background work."""

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from webapp.api.access import IsAdmin, caller
from webapp.jobs import sending
from webapp.jobs.models import Job


class JobSerializer(serializers.ModelSerializer):
    model = serializers.SerializerMethodField()
    seconds_left = serializers.FloatField(read_only=True, allow_null=True)

    class Meta:
        model = Job
        fields = [
            *("id", "kind", "title", "state", "stage", "done", "total", "seconds_left"),
            *("cancellable", "notices", "error", "model", "result", "created_at", "finished_at"),
        ]

    def get_model(self, job: Job) -> int | None:
        """The model that the job made."""
        return job.result.get("model")


class JobViewSet(viewsets.ReadOnlyModelViewSet):
    """Admins see every job; others see those that they started."""

    queryset = Job.objects.order_by("-pk")
    serializer_class = JobSerializer
    filterset_fields = ["state", "kind"]

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.visible_to(caller(self.request)).order_by("-pk")

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        sending.cancel(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(["post"], detail=True, permission_classes=[IsAdmin])
    def retry(self, request: Request, pk: str) -> Response:
        sending.retry(self.get_object())
        return self.retrieve(request)


router = SimpleRouter()
router.register("jobs", JobViewSet)
urlpatterns = router.urls
