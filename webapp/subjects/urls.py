from django.urls import path

from webapp.subjects.views import labels, subjects

app_name = "subjects"
urlpatterns = [
    path("subjects/", subjects.subject_list, name="list"),
    path("new-subject/", subjects.new_subject, name="new"),
    path("subjects/<slug:slug>/", subjects.overview, name="detail"),
    path("subjects/<slug:slug>/edit/", subjects.edit, name="edit"),
    path("subjects/<slug:slug>/delete/", subjects.delete, name="delete"),
    path("subjects/<slug:slug>/labels/", labels.label_list, name="labels"),
    path("subjects/<slug:slug>/labels/<int:pk>/", labels.label_page, name="label"),
    path("subjects/<slug:slug>/labels/<int:pk>/merge/", labels.merge, name="merge_label"),
    path("subjects/<slug:slug>/labels/<int:pk>/delete/", labels.delete, name="delete_label"),
]
