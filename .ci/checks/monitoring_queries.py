"""Fails unless every panel has data, and every series that a panel, alert or page names exists."""

import json
import re
import sys
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import urlopen

prometheus, storefront = sys.argv[1:]


def fetch(url, body=None):
    with urlopen(url, body and json.dumps(body).encode(), timeout=30) as response:
        return json.load(response)


def shop():
    view = {"visitorId": "v1", "type": "EVENT_TYPE_VIEW", "items": [{"productId": "p1"}]}
    fetch(f"{storefront}/v1/events", {"events": [view]})
    fetch(f"{storefront}/v1/home?visitorId=v1")


def has_data(query):
    series = fetch(f"{prometheus}/api/v1/query?{urlencode({'query': query})}")["data"]["result"]
    return any(each["value"][1] != "NaN" for each in series)


def rules():
    return [rule for group in fetch(f"{prometheus}/api/v1/rules")["data"]["groups"] for rule in group["rules"]]


panels = [
    target["expr"].replace("$__rate_interval", "1m")
    for dashboard in Path("deploy/grafana/dashboards").glob("*.json")
    for panel in json.loads(dashboard.read_text())["panels"]
    for target in panel["targets"]
]
alerts = rules()
assert panels and alerts
runbook, manual = (Path(f"docs/{page}.md").read_text() for page in ["runbook", "operations"])

names = {alert["name"] for alert in alerts}
assert names == set(re.findall(r"^## (Vitrine\w+)$", runbook, re.MULTILINE)), "each alert has a runbook entry"
tests = Path("deploy/prometheus/alerts.test.yaml").read_text()
assert names == set(re.findall(r"alertname: (\w+)", tests)), "each alert has a test"

queries = "\n".join(panels + [alert["query"] for alert in alerts])
selectors = set(re.findall(r"vitrine_\w+(?:{.*?})?", queries))
documented = {f'{{__name__=~"{name}(_count)?"}}' for name in re.findall(r"`(vitrine_\w+)`", runbook + manual)}
# A misspelt label in a `by` is no error to Prometheus: it merges the series into one.
groupings = {
    f'{name}{{{label}!=""}}'
    for labels, name in re.findall(r"by ?\((.*?)\) \((?:\w+\()?(vitrine_\w+)", queries)
    for label in labels.split(", ")
}

missing, deadline = {*panels, *selectors, *documented, *groupings}, time.monotonic() + 60
while missing and time.monotonic() < deadline:
    shop()
    time.sleep(0.5)
    missing = {query for query in missing if not has_data(query)}
assert not missing, f"these have no data: {sorted(missing)}"
broken = [rule["name"] for rule in rules() if rule["health"] != "ok"]
assert not broken, f"these rules do not evaluate: {broken}"
print(f"{len(panels)} queries, {len(alerts)} alerts, {len(selectors)} selectors, {len(groupings)} groupings: ok")
