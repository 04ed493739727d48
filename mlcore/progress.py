"""How long work tells its caller where it stands."""


class Progress:
    """Hears nothing; the terminal and the job queue override it.

    Any call may raise to stop the work, which is how a job is cancelled, so report often.
    """

    def stage(self, name: str, total: int) -> None:
        """Begin a part of the work, such as "Reading photos", made of `total` steps (0 if unknown)."""

    def advance(self, steps: int = 1) -> None:
        """Count steps of the current stage as done."""

    def notice(self, text: str) -> None:
        """Tell the user something that does not stop the work."""

    def record(self, step: int, **values: float) -> None:
        """Add a point to the curves: `loss`, `accuracy`, `validation_loss`, `validation_accuracy`."""


SILENT = Progress()
