from django.apps import AppConfig
from django.contrib.auth.signals import user_logged_in

from mlcore.i18n import translate_with


class AccountsConfig(AppConfig):
    name = "webapp.accounts"

    def ready(self) -> None:
        from webapp.accounts.languages import active_translator, remember_browser
        from webapp.accounts.passwords import end_link

        user_logged_in.connect(remember_browser)
        user_logged_in.connect(end_link)
        translate_with(active_translator)
