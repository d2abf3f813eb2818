"""`bladewatch points`."""

from typing import Annotated

import typer

from daemon.cli.options import ConfigOption
from daemon.cli.output import Export, show

COLUMNS = ("common_address", "address", "meaning", "name", "of", "interrogated", "spontaneous", "values")
POSITIONS = "0 intermediate, 1 open, 2 closed, 3 bad"
TYPES = {
    "position": ("M_DP_NA_1", "M_DP_TB_1", POSITIONS),
    "verified": ("M_SP_NA_1", "M_SP_TB_1", "0 not verified, 1 verified"),
    "test": (None, "M_DP_TB_1", POSITIONS),
    "alarm": ("M_SP_NA_1", "M_SP_TB_1", "0 normal, 1 active"),
    "temperature": ("M_ME_NC_1", "M_ME_TF_1", "degrees Celsius"),
}


def command(config: ConfigOption, form: Annotated[Export, typer.Option("--format")] = Export.CSV) -> None:
    """List the IEC 60870-5-104 points, for the master's engineer."""
    from daemon.config.loading import load

    loaded = load(config, open_files=False)
    if (station := loaded.settings.iec104) is None:
        raise loaded.error(["iec104"], "missing; add that table, with `masters` and `common_address`")
    rows = (
        (
            station.common_address,
            point.address,
            point.meaning,
            *(*point.names, None)[:2],
            *TYPES[point.meaning],
        )
        for point in sorted(station.points())
    )
    show((dict(zip(COLUMNS, row, strict=True)) for row in rows), COLUMNS, form)
