import importlib
import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
application = get_wsgi_application()
# Load the views now, so that the forked processes share them and no request waits for an import.
importlib.import_module("webapp.urls")
