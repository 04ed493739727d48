"""Telling the true time from a phone's clock, which may be wrong and may have been set since it was read."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

# A slow answer from the server makes a right clock seem off by less than this.
SLACK = timedelta(minutes=1)
# A clock that is further off than this was reset, and the days that it shows are long past or yet to come.
RESET = timedelta(days=365)
RECENT = timedelta(days=30)


@dataclass(frozen=True)
class Clock:
    """An offset is the server's time less the phone's. A sender that gives none is believed."""

    offset: timedelta | None = None
    """As the phone sends."""
    last_contact: datetime | None = None
    """The server's time when the phone last heard from it before the clock was read."""
    last_offset: timedelta = timedelta()
    """As it was then."""

    def true_time(self, reading: datetime) -> datetime | None:
        """When the clock showed this, or None where no known offset puts it between last contact and now."""
        if self.offset is None:
            return reading
        now = timezone.now()
        for offset in map(_significant, (self.offset, self.last_offset, timedelta())):
            age = now - reading - offset
            if age > -SLACK and (self.last_contact is None or age < now - self.last_contact + SLACK):
                return now - age
        return None

    def photo_time(self, taken_at: datetime) -> datetime:
        """A photo of any age and any camera keeps its time, unless that is plainly this reset clock's."""
        if self.offset and abs(self.offset) > RESET and abs(timezone.now() - taken_at - self.offset) < RECENT:
            return taken_at + self.offset
        return taken_at


def _significant(offset: timedelta) -> timedelta:
    return offset if abs(offset) > SLACK else timedelta()
