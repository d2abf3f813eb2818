"""The alert rules and the dashboard, on a real Prometheus."""

import json
import subprocess
from pathlib import Path
from urllib.error import URLError
from urllib.parse import urlencode
from urllib.request import urlopen

from daemon.demo.site import CLIP, describe
from tests.support.servers import HOST, Server
from tests.support.waiting import wait_for

DEPLOY = Path(__file__).parents[1] / "deploy"


class Prometheus(Server):
    def __init__(self, folder, target):
        super().__init__()
        self._folder = folder
        job = {"job_name": "bladewatch", "static_configs": [{"targets": [target]}]}
        (folder / "prometheus.yml").write_text(
            json.dumps({"global": {"scrape_interval": "1s"}, "scrape_configs": [job]})
        )

    def launch(self):
        options = [f"--web.listen-address={HOST}:{self.port}", "--config.file=prometheus.yml"]
        return subprocess.Popen(["prometheus", *options, "--storage.tsdb.path=tsdb"], cwd=self._folder)

    def has(self, query):
        try:
            with urlopen(f"http://{HOST}:{self.port}/api/v1/query?{urlencode({'query': query})}") as answer:
                return any(one["value"][1] != "NaN" for one in json.load(answer)["data"]["result"])
        except URLError:  # it is still starting
            return False


def test_each_alert_fires_when_it_should():
    subprocess.run(["promtool", "test", "rules", "alerts.test.yml"], cwd=DEPLOY / "prometheus", check=True)


def test_every_query_of_the_dashboard_has_an_answer_for_the_demo_yard(site, subscriber, tmp_path):
    target = f"{HOST}:{site.port}"
    panels = json.loads((DEPLOY / "grafana" / "bladewatch.json").read_text())["panels"]
    queries = {
        one["expr"].replace("$instance", target).replace("$__rate_interval", "2m")
        for panel in panels
        for one in panel["targets"]
    }

    def unanswered():
        queries.difference_update([query for query in queries if prometheus.has(query)])
        return queries

    with Prometheus(tmp_path, target) as prometheus:
        wait_for(lambda: prometheus.has("up"))
        site.write(**describe(CLIP)).start()
        wait_for(lambda: not unanswered(), 60, unanswered)
