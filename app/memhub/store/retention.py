"""Which backups may go. A date is believed only as far as the other backups bear it out."""

from datetime import date
from itertools import pairwise

from memhub.core import clock
from memhub.core.paths import Home
from memhub.store.backup_files import MANUAL, SCHEDULED, Backup, history, list_backups

KEPT_DAYS, KEPT_WEEKS = 7, 4
KEPT_PRECAUTIONS, PRECAUTION_DAYS = 20, 30
# A longer gap between backups may be a clock that has jumped, until backups have been made on this many days since.
_LEAP_DAYS, _CONFIRMING_DAYS = 2, 3
# The most that one gap adds to a backup's age.
_LONGEST_GAP_DAYS = 7


def expired(home: Home) -> list[Backup]:
    """The newest, the one that recovery would take and every manual one always stay."""
    backups = list_backups(home)
    days, misdated = _calendar(history(home).names)
    days = _confirmed(days)  # Age is counted along these, and never up to what the clock says now.
    present = max(days, default=date.min)
    dated = [backup for backup in backups if backup.path.stem not in misdated]
    kept = {*backups[:1], *[backup for backup in backups if not backup.is_rejected][:1]}
    # Those after a leap take no place from those before it, and nor do the misdated.
    kept |= _thinned([backup for backup in dated if _day(backup.path.stem) <= present], days)
    kept |= _thinned([backup for backup in dated if _day(backup.path.stem) > present], days)
    kept |= {each for each in backups if each.path.stem in misdated and _is_recent(misdated[each.path.stem], days)}
    return [backup for backup in backups if backup.reason != MANUAL and backup not in kept]


def _calendar(names: list[str]) -> tuple[list[date], dict[str, date]]:
    """The days on which backups were made; and those dated out of turn, each with the next such day instead."""
    today = date.fromisoformat(clock.now()[:10])
    days: list[date] = []
    places: dict[str, int] = {}
    for name in names:
        day = _day(name)
        if day > today or (days and day < days[-1]):
            places[name] = len(days)
        elif day not in days[-1:]:
            days.append(day)
    return days, {name: days[place] if place < len(days) else date.max for name, place in places.items()}


def _confirmed(days: list[date]) -> list[date]:
    for earlier, later in pairwise(days[-_CONFIRMING_DAYS:]):
        if (later - earlier).days > _LEAP_DAYS:
            return days[: days.index(later)]
    return days


def _is_recent(day: date, confirmed: list[date]) -> bool:
    gaps = ((later - earlier).days for earlier, later in pairwise(confirmed) if earlier >= day)
    return sum(min(gap, _LONGEST_GAP_DAYS) for gap in gaps) < PRECAUTION_DAYS


def _thinned(backups: list[Backup], confirmed: list[date]) -> set[Backup]:
    days: dict[object, Backup] = {}
    weeks: dict[object, Backup] = {}
    precautions = []
    for backup in backups:
        day = _day(backup.path.stem)
        if backup.reason == SCHEDULED:
            days.setdefault(day, backup)
            weeks.setdefault(day.isocalendar()[:2], backup)
        elif backup.reason != MANUAL and _is_recent(day, confirmed):
            precautions.append(backup)
    return {*list(days.values())[:KEPT_DAYS], *list(weeks.values())[:KEPT_WEEKS], *precautions[:KEPT_PRECAUTIONS]}


def _day(name: str) -> date:
    return date.fromisoformat(name[:8])
