"""A subject's photos, imports, health and versions."""

from django.urls import path
from rest_framework.routers import SimpleRouter

from webapp.api.datasets import health, imports, items, versions
from webapp.api.subjects import OF_SUBJECT

router = SimpleRouter()
router.register(f"{OF_SUBJECT}/imports", imports.ImportViewSet)
router.register(f"{OF_SUBJECT}/items", items.ItemViewSet)
router.register(f"{OF_SUBJECT}/edits", items.EditViewSet)
router.register(f"{OF_SUBJECT}/findings", health.FindingViewSet)
router.register(f"{OF_SUBJECT}/versions", versions.VersionViewSet)

urlpatterns = [
    path(
        "subjects/<slug:slug>/health/",
        health.HealthView.as_view({"get": "report", "post": "start"}),
        name="health",
    ),
    path(
        "subjects/<slug:slug>/export.zip", items.ItemViewSet.as_view({"get": "export"}), name="dataset-export"
    ),
    path("items/<int:pk>/<str:size>/", items.ItemPhotoView.as_view(), name="item-photo"),
    *router.urls,
]
