from django.contrib.auth import views as auth
from django.urls import path

from webapp.views import home

app_name = "accounts"
urlpatterns = [
    path("sign-in/", auth.LoginView.as_view(template_name="form_page.html"), name="sign_in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
    path("account/", home, name="profile"),
    path("people/", home, name="people"),
]
