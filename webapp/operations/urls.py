from django.urls import path

from webapp.operations import views

app_name = "operations"
urlpatterns = [
    path("status/", views.status, name="status"),
    path("status/back-up/", views.back_up, name="back_up"),
    path("status/retry/", views.retry_failed, name="retry_failed"),
    path("metrics", views.metrics, name="metrics"),
    path("farms/<int:pk>/export/", views.export_farm, name="export_farm"),
    path("farms/<int:pk>/delete/", views.delete_farm, name="delete_farm"),
]
