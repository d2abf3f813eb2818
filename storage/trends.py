"""Temperatures as a plot needs them: a bounded number of points over any span."""

from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from storage.schema import temperatures

MAX_ROWS = 2000
BUCKETS = 200
GAP = timedelta(minutes=25)  # over twice the longest that the history's thinning leaves
AMBIENT = "ambient"

Points = list[tuple[datetime, float | None]]

_row = temperatures.c


def trend(
    connection: Connection, site: str, part: str, since: datetime, until: datetime
) -> dict[str, Points]:
    """By phase, and then the ambient. None marks a gap. A long span gives each stretch's maximum."""
    within = [_row.site == site, _row.part == part, _row.time >= bindparam("a"), _row.time < bindparam("b")]
    query = select(_row.time, _row.phase, _row.max_c, _row.ambient_c).where(*within).order_by(_row.time)
    rows: list[Any] = list(connection.execute(query.limit(MAX_ROWS), {"a": since, "b": until}))
    step = timedelta()
    if len(rows) == MAX_ROWS:
        step = (until - since) / BUCKETS
        peaks = select(_row.phase, func.max(_row.max_c), func.max(_row.ambient_c)).where(*within)
        peaks = peaks.group_by(_row.phase)
        edges = pairwise(since + number * step for number in range(BUCKETS + 1))
        rows = [(a, *row) for a, b in edges for row in connection.execute(peaks, {"a": a, "b": b})]
    series: dict[str, dict[datetime, float | None]] = {phase: {} for phase in sorted({r[1] for r in rows})}
    for time, phase, max_c, ambient_c in rows:
        series[phase][time] = max_c
        if ambient_c is not None:
            series.setdefault(AMBIENT, {})[time] = ambient_c
    return {name: _with_gaps([*points.items()], step + GAP) for name, points in series.items()}


def _with_gaps(points: Points, longest: timedelta) -> Points:
    marked = points[:1]
    for before, point in pairwise(points):
        marked += [(before[0], None), point] if point[0] - before[0] > longest else [point]
    return marked
