"""gunicorn's settings: `gunicorn --config python:webapp.gunicorn`."""

from mlcore.limits import whole_number

wsgi_app = "webapp.wsgi"
preload_app = True
worker_class = "gthread"
workers = whole_number("LEAFSCOUT_WEB_PROCESSES", 2)
threads = 8
timeout = 120
graceful_timeout = 3
loglevel = "warning"
control_socket_disable = True
