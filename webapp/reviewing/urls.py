from django.urls import path

from webapp.reviewing.views import comments

app_name = "reviewing"
urlpatterns = [
    path("<uuid:pk>/comments/", comments.post_comment, name="comment"),
]
