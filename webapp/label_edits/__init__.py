"""Changes to a label that reach into other apps. Pages and the API both make them here."""
