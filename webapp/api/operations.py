"""The installation's status and backups, and a farm's data as a whole. For admins."""

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from webapp.accounts.models import Farm
from webapp.api.access import IsAdmin, caller
from webapp.api.conventions import QueuedSerializer, queued, validated
from webapp.jobs.models import Worker
from webapp.operations.backups import planning
from webapp.operations.farm_deletion import request_deletion
from webapp.operations.farm_export import export_response
from webapp.operations.models import Backup, Installation
from webapp.operations.status import read_status


class BackupSerializer(serializers.ModelSerializer):
    class Meta:
        model = Backup
        fields = ["path", "host", "byte_count", "created_at"]


class BackupPlanSerializer(serializers.ModelSerializer):
    class Meta:
        model = Installation
        fields = [*planning.PLAN_FIELDS, "backup_due_at"]
        read_only_fields = ["backup_due_at"]


class WorkerSerializer(serializers.ModelSerializer):
    class Meta:
        model = Worker
        fields = ["name", "queue", "device", "free_bytes", "seen_at"]


class QueueSerializer(serializers.Serializer):
    name = serializers.CharField()
    workers = serializers.IntegerField()
    running = serializers.IntegerField()
    waiting = serializers.IntegerField()
    waiting_since = serializers.DateTimeField(allow_null=True)


class InstallationStatusSerializer(serializers.Serializer):
    problems = serializers.ListField(child=serializers.CharField())
    warnings = serializers.ListField(child=serializers.CharField())
    database = serializers.CharField()
    storage = serializers.CharField()
    broker = serializers.CharField()
    scheduler_seen_at = serializers.DateTimeField(allow_null=True)
    queues = QueueSerializer(many=True)
    workers = WorkerSerializer(many=True)
    failed_jobs = serializers.IntegerField()
    disk_free = serializers.IntegerField()
    disk_total = serializers.IntegerField()
    last_backup = BackupSerializer(allow_null=True)


class FarmDeletionSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="The farm's name, to confirm.")


class StatusView(APIView):
    permission_classes = [IsAdmin]

    @extend_schema(responses=InstallationStatusSerializer)
    def get(self, request: Request) -> Response:
        return Response(InstallationStatusSerializer(read_status()).data)


class BackupsView(generics.ListAPIView):
    permission_classes = [IsAdmin]
    queryset = Backup.objects.all()
    serializer_class = BackupSerializer

    @extend_schema(request=None, responses={202: QueuedSerializer})
    def post(self, request: Request) -> Response:
        """Have a worker write a backup into its backup folder."""
        return queued(planning.request_backup(user=caller(request)))


class BackupPlanView(generics.RetrieveUpdateAPIView):
    permission_classes = [IsAdmin]
    serializer_class = BackupPlanSerializer

    def get_object(self) -> Installation:
        return Installation.get()

    def perform_update(self, serializer: serializers.BaseSerializer) -> None:
        serializer.instance = planning.set_plan(user=caller(self.request), **serializer.validated_data)


class FarmExportView(APIView):
    permission_classes = [IsAdmin]

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int) -> StreamingHttpResponse:
        """All of the farm's records and photos."""
        return export_response(get_object_or_404(Farm, pk=pk), caller(request))


class FarmDeletionView(APIView):
    permission_classes = [IsAdmin]

    @extend_schema(request=FarmDeletionSerializer, responses={202: QueuedSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Delete the farm with its fields, observations, photos and visits. This cannot be undone."""
        farm, given = get_object_or_404(Farm, pk=pk), validated(FarmDeletionSerializer, request.data)
        return queued(request_deletion(farm=farm, user=caller(request), name=given["name"]))


urlpatterns = [
    path("status/", StatusView.as_view(), name="status"),
    path("backups/", BackupsView.as_view(), name="backups"),
    path("backups/plan/", BackupPlanView.as_view(), name="backup-plan"),
    path("farms/<int:pk>/export/", FarmExportView.as_view(), name="farm-export"),
    path("farms/<int:pk>/deletion/", FarmDeletionView.as_view(), name="farm-deletion"),
]
