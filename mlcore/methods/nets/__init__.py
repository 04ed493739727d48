"""The networks, as plain torch modules that know nothing of photos, files or training."""
