from django.urls import path

from webapp.training.views import actions, models, photo_check, runs, schedules, studies

app_name = "training"
urlpatterns = [
    path("subjects/<slug:slug>/models/", models.model_list, name="models"),
    path("subjects/<slug:slug>/models/compare/", models.side_by_side, name="side_by_side"),
    path("subjects/<slug:slug>/models/upload/", actions.upload, name="upload"),
    path("subjects/<slug:slug>/models/try/", photo_check.try_photo, name="try"),
    path("models/<int:pk>/", models.model_page, name="model"),
    path("models/<int:pk>/photos/", models.scored_photos, name="photos"),
    path("models/<int:pk>/differences/", models.differences, name="differences"),
    path("models/<int:pk>/promote/", actions.promote, name="promote"),
    path("models/<int:pk>/decline/", actions.decline, name="decline"),
    path("models/<int:pk>/roll-back/", actions.roll_back, name="roll_back"),
    path("models/<int:pk>/compare/", actions.compare_with_live, name="compare_with_live"),
    path("models/<int:pk>/examine/", actions.examine, name="examine"),
    path("models/<int:pk>/download/", actions.download, name="download"),
    path("models/<int:pk>/onnx/", actions.onnx, name="onnx"),
    path("models/<int:pk>/delete/", actions.delete, name="delete"),
    path("subjects/<slug:slug>/train/", runs.new_run, name="new_run"),
    path("subjects/<slug:slug>/estimate/", runs.estimate, name="estimate"),
    path("estimates/<int:pk>/", runs.estimate_result, name="estimate_result"),
    path("runs/<int:pk>/", runs.run_page, name="run"),
    path("subjects/<slug:slug>/studies/", studies.study_list, name="studies"),
    path("subjects/<slug:slug>/studies/new/", studies.new_study, name="new_study"),
    path("studies/<int:pk>/", studies.study_page, name="study"),
    path("studies/<int:pk>/cancel/", studies.cancel, name="cancel_study"),
    path("studies/<int:pk>/delete/", studies.delete, name="delete_study"),
    path("subjects/<slug:slug>/schedules/", schedules.schedule_list, name="schedules"),
    path("subjects/<slug:slug>/schedules/new/", schedules.new_schedule, name="new_schedule"),
    path("schedules/<int:pk>/", schedules.edit, name="edit_schedule"),
    path("schedules/<int:pk>/pause/", schedules.pause, name="pause_schedule"),
    path("schedules/<int:pk>/run/", schedules.run_now, name="run_schedule"),
    path("schedules/<int:pk>/delete/", schedules.delete, name="delete_schedule"),
]
