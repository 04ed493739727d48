"""The files of a dataset, whether they lie in a folder, a ZIP or a tar archive."""
