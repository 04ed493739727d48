"""Log lines that say which request or job they belong to, and hold no secret."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

request_id = ContextVar("request_id", default="")
job_ids = ContextVar("job_ids", default="")

SECRETS = re.compile(
    r"""
    (?<=/join/)[\w-]+                     # an invitation
    | (?<=/password/reset/)[\w-]+/[\w-]+  # a link that sets a password
    | (?<=Bearer\ )\S+
    | (?<=://)[^/\s]+(?=@)                # the password in a database's or broker's address
    """,
    re.VERBOSE,
)


def current_request_id() -> str:
    return request_id.get()


@contextmanager
def tagged(request: str, jobs: str = "") -> Iterator[None]:
    tokens = request_id.set(request), job_ids.set(jobs)
    try:
        yield
    finally:
        for token in tokens:
            token.var.reset(token)


def without_secrets(text: str) -> str:
    return SECRETS.sub("***", text)


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s%(ids)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        ids = {"request": request_id.get(), "job": job_ids.get()}
        record.ids = "".join(f" {name}={value}" for name, value in ids.items() if value)
        return without_secrets(super().format(record))
