from django.urls import path

from webapp.datasets.views import photos

app_name = "datasets"
urlpatterns = [
    path("items/<int:pk>/<str:size>/", photos.item_photo, name="item_photo"),
]
