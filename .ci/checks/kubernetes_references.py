"""Checks what an API server does not: that an overlay's objects find each other."""

import json
import sys
import tomllib
from pathlib import Path

objects = json.loads(Path(sys.argv[1]).read_text())["items"]


def every(kind):
    return {item["metadata"]["name"]: item for item in objects if item["kind"] == kind}


pods = {name: item["spec"]["template"] for name, item in every("Deployment").items()}


def only_match(selector):
    names = [name for name, pod in pods.items() if selector.items() <= pod["metadata"]["labels"].items()]
    assert len(names) == 1, f"{selector} selects {names}"
    return names[0]


for name, pod in pods.items():
    for spread in pod["spec"].get("topologySpreadConstraints", []):
        assert only_match(spread["labelSelector"]["matchLabels"]) == name
    for volume in pod["spec"]["volumes"]:
        assert "configMap" not in volume or volume["configMap"]["name"] in every("ConfigMap"), volume
for name, budget in every("PodDisruptionBudget").items():
    assert only_match(budget["spec"]["selector"]["matchLabels"]) == name
for name, autoscaler in every("HorizontalPodAutoscaler").items():
    assert autoscaler["spec"]["scaleTargetRef"]["name"] == name and name in pods, name
for name, service in every("Service").items():
    [container] = pods[only_match(service["spec"]["selector"])]["spec"]["containers"]
    ports = {port["name"] for port in container["ports"]}
    assert {port["targetPort"] for port in service["spec"]["ports"]} <= ports, name

[config] = every("ConfigMap").values()
for role, [peer] in tomllib.loads(config["data"]["vitrine.toml"]).get("mesh", {}).get("peers", {}).items():
    service = every("Service")[peer.split(":")[0]]["spec"]
    assert (service["clusterIP"], service["selector"]["app.kubernetes.io/component"]) == ("None", role), peer
