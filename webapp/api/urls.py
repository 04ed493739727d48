from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from django.urls import path
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView

from webapp.api import (
    account,
    agreement,
    alerts,
    comments,
    datasets,
    farms,
    fields,
    jobs,
    notices,
    observations,
    operations,
    people,
    queue,
    reports,
    reviews,
    subjects,
    training,
)

# Swagger UI styles its elements inline.
docs = csp_update({"style-src": [SELF, UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(url_name="api:schema")
)

app_name = "api"
urlpatterns = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs/", docs, name="docs"),
    *account.urlpatterns,
    *people.urlpatterns,
    *jobs.urlpatterns,
    *subjects.urlpatterns,
    *datasets.urlpatterns,
    *training.urlpatterns,
    *farms.urlpatterns,
    *fields.urlpatterns,
    *observations.urlpatterns,
    *reviews.urlpatterns,
    *queue.urlpatterns,
    *comments.urlpatterns,
    *agreement.urlpatterns,
    *alerts.urlpatterns,
    *notices.urlpatterns,
    *reports.urlpatterns,
    *operations.urlpatterns,
]
