"""What lies between a connection and a view: gunicorn, middleware, logs and outages."""
