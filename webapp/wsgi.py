import importlib
import os

from django.core.wsgi import get_wsgi_application
from django.db.backends.signals import connection_created

from webapp.server.buffering import Buffering
from webapp.server.outages import limit_lock_waits

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
application = Buffering(get_wsgi_application())
connection_created.connect(limit_lock_waits)
# Load the views now, so that the forked processes share them and no request waits for an import.
importlib.import_module("webapp.urls")
