from csp.constants import SELF, UNSAFE_INLINE
from csp.decorators import csp_update
from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.decorators.cache import cache_page
from django.views.generic import RedirectView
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

# Making it is slow, and anyone may ask.
schema = cache_page(300)(SpectacularJSONAPIView.as_view())
# Swagger UI styles its elements inline.
docs = csp_update({"style-src": [SELF, UNSAFE_INLINE]})(
    SpectacularSwaggerSplitView.as_view(url_name="api:schema")
)

app_name = "api"
urlpatterns = [
    path("", login_not_required(RedirectView.as_view(pattern_name="api:docs"))),
    path("schema/", schema, name="schema"),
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
