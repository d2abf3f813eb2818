"""The commands and routes of a running site. The usual size is ten switches and 100,000 events."""

from datetime import UTC, datetime, timedelta
from functools import partial

from benchmarks.busy_yard import MOVING, NAMES, YEAR, yard
from benchmarks.interfaces.timing import command, timed
from daemon.web.api import PREFIX, description
from storage.records import stamp
from storage.review import Doubt, DoubtedPole, ReviewQueue
from tests.support.scenes import POLES
from tests.support.servers import HOST, free_port
from tests.support.waiting import wait_for


def measure(folder, scale):
    names = NAMES[: 10 * scale]
    with yard(folder, 100_000 * scale, names) as (site, camera, subscriber):
        yield "GET /metrics", timed(site.request, "/metrics")
        yield "GET /healthz", timed(site.request, "/healthz")
        evidence = subscriber.events(kind="position")[0]["evidence"]
        yield from _routes(site, camera, names, evidence)
        yield from _commands(site, names)


def _commands(site, names):
    def run(words, *more, **options):
        return command(site.folder, words, *more, "--config", site.config, **options)

    now = datetime.now(UTC)
    yield command(site.folder, "--help")
    yield command(site.folder, "init other --config other.toml")
    for words in ("check", "check --probe", "status", "history", "history --last 20", "history --at now"):
        yield run(words)
    yield run(f"history --switch {MOVING} --kind position")
    yield run("history --format csv --since", stamp(now - YEAR / 12))
    yield run("history --format json")
    for words in ("survey bay01", "view bay01", f"teach {MOVING} closed", f"test {MOVING} open"):
        yield run(words)
    yield run(f"confirm {MOVING} closed")
    yield run(f"service {MOVING} out")
    yield run("alarms list")
    yield run(f"alarms shelve out_of_service {MOVING} --why works --until", stamp(now + timedelta(1)))
    yield run(f"alarms unshelve out_of_service {MOVING}")
    yield run(f"alarms acknowledge out_of_service {MOVING}")
    yield run("account add shift --role viewer", input=b"a made-up password")
    for words in ("account token scada --role viewer", "account list", "account remove scada", "backup copy"):
        yield run(words)
    with site.api() as api:
        credentials = {"name": "shift", "password": "a made-up password"}
        yield "POST /session", timed(lambda: api.post("/session", json=credentials).raise_for_status())
    yield "run, to stop", timed(site.stop)
    yield run("restore copy")
    yield "run, until it answers", timed(site.start)
    points = {name: number for number, name in enumerate(names, 1)}
    station = {"listen": f"{HOST}:{free_port()}", "masters": [HOST], "common_address": 1}
    site.write(iec104=station | {"positions": points})
    yield run("points")


def _routes(site, camera, names, evidence):
    queue, covered = ReviewQueue(site.data), {"POST /session"}
    poles = {"A": DoubtedPole([POLES["A"]], ["0.png"], None, {})}
    for name in names * 5:
        queue.add(Doubt(name, "bay01", stamp(datetime.now(UTC)), poles), {"0.png": camera.picture()})
    for doubt in queue.waiting()[::2]:
        queue.label(doubt, "closed")

    def call(api, route, path=None, **values):
        method, template = route.split()
        covered.add(route)
        given = {"json": {"by": "bench", **values}} if method == "POST" else {"params": values}
        return route, timed(lambda: api.request(method, path or template, **given).raise_for_status())

    def post(api, route, **body):
        covered.add(f"POST {route}")
        return f"POST {route}", timed(lambda: api.post(route, json=body).raise_for_status())

    year_ago, tomorrow = (stamp(datetime.now(UTC) + shift) for shift in (-YEAR, timedelta(1)))
    month_ago = stamp(datetime.now(UTC) - YEAR / 12)
    drawing = {"camera": "bay01", "poles": {name: {"region": box} for name, box in POLES.items()}}
    alarm = {"alarm": "out_of_service", "subject": names[1]}
    with site.api() as api:
        ask = partial(call, api)
        yield "the first call after a start", ask("GET /session")[1]
        for route in ("session", "sites", "overview", "states", "alarms", "events", "changes", "cameras"):
            yield ask(f"GET /{route}")
        for route in ("contacts", "temperatures", "setup", "report", "review", "review.zip"):
            yield ask(f"GET /{route}")
        yield ask("GET /events.csv", since=month_ago)
        yield ask("GET /stream", for_s=0.001)
        yield ask("GET /timeline", switch=MOVING, since=year_ago)
        yield ask("GET /travels", switch=MOVING)
        yield ask("GET /temperatures/trend", part="jaw", since=year_ago)
        yield ask("GET /evidence/{folder}", f"/{evidence}")
        yield ask("GET /evidence/{folder}/{file}", f"/{evidence}/{api.get(f'/{evidence}').json()[0]}")
        yield ask("GET /cameras/picture", camera="bay01")
        yield ask("GET /switches/proposed", camera="bay01")
        yield post(api, "/cameras/test", url=camera.snapshot_url)
        yield post(api, "/switches/try", **drawing)
        yield ask("POST /cameras/accept-view", camera="bay01")
        yield ask("POST /lessons", switch=MOVING, position="closed")
        yield ask("GET /lessons", switch=MOVING)
        yield ask("POST /lessons/undo", switch=MOVING, number=1)
        yield ask("POST /review", id=queue.waiting()[0], label="closed")
        yield ask("POST /contacts", switch=MOVING, position="closed")
        yield ask("POST /test", switch=MOVING, position="open")
        yield ask("POST /confirm", switch=MOVING, position="closed")
        yield ask("POST /service", switch=names[1], in_service=False)
        yield ask("POST /alarms/shelve", **alarm, why="works", until=tomorrow)
        yield ask("POST /alarms/unshelve", **alarm)
        yield ask("POST /alarms/acknowledge", **alarm)
        yield ask("POST /cameras", camera="spare", url=camera.snapshot_url)
        yield ask("POST /switches", switch="spare", **drawing | {"camera": "spare"})
        yield ask("POST /switches/remove", switch="spare")
        yield ask("POST /cameras/remove", camera="spare")
        yield ask("DELETE /session")
        wait_for(lambda: api.get("/states").json()[0]["quality"] == "good")
    paths = description()["paths"]
    routes = {f"{method.upper()} {path.removeprefix(PREFIX)}" for path in paths for method in paths[path]}
    assert routes == covered, routes ^ covered
