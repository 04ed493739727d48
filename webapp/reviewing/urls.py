from django.urls import path

from webapp.reviewing.views import agreement, cases, comments

app_name = "reviewing"
urlpatterns = [
    path("", cases.queue, name="queue"),
    path("<uuid:pk>/", cases.case, name="case"),
    path("<uuid:pk>/body/", cases.case, {"template": "reviewing/case_body.html"}, name="case_body"),
    path("<uuid:pk>/opened/", cases.opened, name="opened"),
    path("<uuid:pk>/comments/", comments.post_comment, name="comment"),
    path("agreement/<slug:slug>/", agreement.agreement_page, name="agreement"),
]
