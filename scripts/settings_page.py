"""Prints docs/settings.md from the schema: .venv/bin/python scripts/settings_page.py > docs/settings.md"""

import json
from collections import defaultdict

from daemon.config.centre import Centre
from daemon.config.settings import Settings, Switch, Timers
from daemon.config.table import tables_of

HEAD = """# Settings

Every key of the [site's file](configuration.md), and the centre's own. `scripts/settings_page.py` writes this
page from the schema."""


def default(field):
    if field.is_required():
        return "required"
    return "" if field.default in (None, {}, []) else f"`{json.dumps(field.default)}`"


def section(table, places):
    names = [".".join(key or "NAME" for key in place) for place in places]
    lines = [f"## {names[0] or 'The top of the file'}", ""]
    if names[1:]:
        lines += [f"Also in `{'`, `'.join(names[1:])}`.", ""]
    inherited = Timers.model_fields if table is Switch else ()
    if inherited:
        lines += [f"A switch may also have its own `{'`, `'.join(inherited)}`.", ""]
    lines += ["| key | default | meaning |", "|---|---|---|"]
    fields = sorted(table.model_fields.items(), key=lambda item: not item[1].is_required())
    lines += [
        f"| `{field.alias or name}` | {default(field)} | {field.description} |"
        for name, field in fields
        if field.description and name not in inherited
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    places = defaultdict(list)
    for place, table in (*tables_of(Settings), *tables_of(Centre, ("centre",))):
        places[table].append(place)
    print(HEAD, *(section(table, at) for table, at in places.items()), sep="\n\n")
