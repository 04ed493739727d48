"""Failures that the user can act on."""


class Refusal(Exception):
    """Its message is one line that names the cause, fit for a page, an API answer or a terminal."""


class PhotoError(Refusal):
    """A file cannot be used as a photo."""


class DatasetError(Refusal):
    """A folder, archive or label table cannot be used as a dataset."""


class TrainingError(Refusal):
    """A run cannot start or cannot finish."""


class ModelError(Refusal):
    """A model folder or a backbone's weights cannot be loaded or exported."""
