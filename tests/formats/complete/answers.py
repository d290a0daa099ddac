"""Asks a server what tests/e2e/formats will ask later releases."""

import json
from urllib.parse import quote

import catalog
import shoppers
from server import request

# These fields depend on the date, on the process, or on how cards and interests are made.
LEFT_OUT = {
    "exportTime", "interests", "today", "services", "storefrontPort", "routes", "collectionCards", "message",
    "attributionToken", "refusals", "similar",
}


def lasting(value):
    if isinstance(value, dict):
        return {name: lasting(field) for name, field in value.items() if name not in LEFT_OUT}
    return [lasting(element) for element in value] if isinstance(value, list) else value


def ask(server, calls):
    answered = []
    for call in calls:
        status, answer = server.send(call)
        answered.append(call | {"status": status, "answer": lasting(answer)})
    return answered


def get(*paths):
    return [request("GET", f"/v1/{path}") for path in paths]


def reads(server, secrets):
    # Profiles come first, since the sweep for expired ones starts some seconds after the server.
    calls = get(*[f"profile/export?{who}" for who in shoppers.everybody()])
    calls += get("shops", "keys", "mixcards", "collections", "merchandising/revisions", "feeds/runs", "engagement/slots")
    calls += [request("GET", "/v1/caller", authorization=f"Bearer {secret}") for secret in secrets]
    for shop in ["default", "uk", "gone", "again"]:
        calls += get(*[f"{path}?shop={shop}" for path in ["catalog", "products/ids", "merchandising", "overview"]])
    calls += get(*[f"merchandising?revision={number}" for number in range(1, 6)])
    calls += get(*[f"experiments/report?id={id}" for id in ["ended", "running"]])
    calls += get(*[f"collectors/items?collector={name}" for name in ["products", "journal"]])
    contexts = server.call("GET", "/v1/engagement/contexts?limit=100")["contexts"]
    calls += get("engagement/contexts?limit=100", "engagement?limit=100")
    calls += get(*[f"engagement?context={quote(it['context'])}" for it in contexts])
    calls += get("products/find?ids=TEE-S&ids=plain-tee&ids=p0&ids=p1&ids=p58&ids=p59&ids=lamp&ids=fed&ids=up")
    calls += get("related?productIds=p1", "related?productIds=p33&locale=de", "cards?theme=new&limit=1")
    calls += [request("POST", "/v1/mixcards/rank", {"slug": "all"})]
    return calls + [hats()]


def hats():
    names = ["cap", "beret", "fez", "hood", "toque", "bonnet", "boater", "turban"]
    return request("POST", "/v1/products/find", {"ids": names})


def save(server, file, secrets):
    """Its writes change the deployment, so copy that first."""
    server.settle()
    answers = {"reads": ask(server, reads(server, secrets))}
    answers["writes"] = ask(server, catalog.shopify_later() + shoppers.later())
    server.settle()
    answers["reads_after_writes"] = ask(server, [*get("profile?visitorId=v2", "engagement?limit=100", "catalog"), hats()])
    with open(file, "w") as output:
        json.dump(answers, output, indent=1)
