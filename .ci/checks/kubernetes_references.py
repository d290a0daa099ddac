"""Checks what an API server does not: that an overlay's objects find each other."""

import json
import sys
import tomllib
from pathlib import Path

objects = json.loads(Path(sys.argv[1]).read_text())["items"]


def every(kind):
    return {item["metadata"]["name"]: item for item in objects if item["kind"] == kind}


pods = {name: item["spec"]["template"] for name, item in every("Deployment").items()}
jobs = {name: item["spec"]["jobTemplate"]["spec"]["template"] for name, item in every("CronJob").items()}
jobs |= {name: item["spec"]["template"] for name, item in every("Job").items()}
[config] = [item["data"]["vitrine.toml"] for item in every("ConfigMap").values() if "vitrine.toml" in item["data"]]
peers = tomllib.loads(config).get("mesh", {}).get("peers", {})


def selected(selector):
    return [name for name, pod in (pods | jobs).items() if selector.items() <= pod["metadata"]["labels"].items()]


def only_match(selector):
    names = selected(selector)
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

for role, [peer] in peers.items():
    service = every("Service")[peer.split(":")[0]]["spec"]
    assert (service["clusterIP"], service["selector"]["app.kubernetes.io/component"]) == ("None", role), peer

[image] = {pod["spec"]["containers"][0]["image"] for pod in pods.values()}
for name, job in jobs.items():
    assert image in [container["image"] for container in job["spec"]["initContainers"] + job["spec"]["containers"]], name
for name in every("Job"):
    assert all(item["spec"]["replicas"] == 0 for item in every("Deployment").values()), name
    claims = [volume["persistentVolumeClaim"]["claimName"] for volume in jobs[name]["spec"]["volumes"] if "persistentVolumeClaim" in volume]
    assert claims == list(every("PersistentVolumeClaim")), name
policies = {name: item["spec"] for name, item in every("NetworkPolicy").items()}
assert selected(policies["vitrine"]["podSelector"]["matchLabels"]) == list(pods | jobs)
for name, policy in policies.items():
    ends = [end for rule in policy.get("ingress", []) + policy.get("egress", []) for end in rule.get("from", rule.get("to", []))]
    for end in [policy, *ends]:
        assert "podSelector" not in end or selected(end["podSelector"]["matchLabels"]), name
for monitor in every("PodMonitor").values():
    assert set(pods) <= set(selected(monitor["spec"]["selector"]["matchLabels"]))
for certificate in every("Certificate").values():
    assert certificate["spec"]["issuerRef"]["name"] in every("Issuer")
    assert certificate["spec"].get("isCA") or {peer.split(":")[0] for [peer] in peers.values()} == set(certificate["spec"]["dnsNames"])


def public_port(service, port):
    """Returns the Service's port, which must lead to the storefront and never to the admin listener."""
    [found] = [it for it in every("Service")[service]["spec"]["ports"] if port in (it["name"], it["port"])]
    assert found["targetPort"] == "storefront", service
    return found


for ingress in every("Ingress").values():
    for path in [path for rule in ingress["spec"]["rules"] for path in rule["http"]["paths"]]:
        public_port(path["backend"]["service"]["name"], path["backend"]["service"]["port"]["name"])
for route in [*every("HTTPRoute").values(), *every("GRPCRoute").values()]:
    [parent], [rule] = route["spec"]["parentRefs"], route["spec"]["rules"]
    assert parent["sectionName"] in [it["name"] for it in every("Gateway")[parent["name"]]["spec"]["listeners"]]
    for backend in rule["backendRefs"]:
        is_http2 = public_port(backend["name"], backend["port"]).get("appProtocol") == "kubernetes.io/h2c"
        assert is_http2 == (route["kind"] == "GRPCRoute"), backend
