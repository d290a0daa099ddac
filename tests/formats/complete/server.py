"""Runs the binary, and a shop's web site for it to fetch from, on loopback."""

import base64
import hashlib
import hmac
import http.client
import http.server
import json
import os
import subprocess
import tempfile
import threading
import time

VITRINE = os.environ["VITRINE"]
SHOPIFY_SECRET = b"a-secret-only-for-tests"


def wait_for(what, attempt):
    deadline = time.monotonic() + 120
    while not (value := attempt()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return value


def run(*words):
    return subprocess.run([VITRINE, *words], check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def request(method, path, body=None, **headers):
    """A call as answers.json holds it. The body is text, since a webhook's signature is of its bytes."""
    text = body if body is None or isinstance(body, str) else json.dumps(body)
    return {"method": method, "path": path, "body": text, "headers": headers}


def webhook(topic, payload):
    body = json.dumps(payload)
    signature = base64.b64encode(hmac.digest(SHOPIFY_SECRET, body.encode(), hashlib.sha256)).decode()
    headers = {"x-shopify-topic": topic, "x-shopify-hmac-sha256": signature}
    return request("POST", "/v1/shopify", body, **headers) | {"storefront": True}


class Server:
    running = []

    def __init__(self, *words, key=None, **settings):
        self.key = key
        self.log = tempfile.NamedTemporaryFile("r")
        listeners = ["--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0"]
        environment = os.environ | {"VITRINE__TELEMETRY__LOG_FORMAT": "json"} | settings
        with open(self.log.name, "a") as log:
            self.process = subprocess.Popen([VITRINE, "serve", *listeners, *words], env=environment, stderr=log)
        Server.running.append(self)
        self.addresses = wait_for("the listeners", self.listening)

    def listening(self):
        with open(self.log.name) as log:
            lines = log.readlines()
        assert self.process.poll() is None, lines
        return next((json.loads(line)["fields"] for line in lines if '"message":"listening"' in line), None)

    def ready(self):
        wait_for("readiness", lambda: self.send(request("GET", "/readyz"))[0] == 200)
        return self

    def send(self, call):
        is_public = call.get("storefront")
        key = {"authorization": f"Bearer {self.key}"} if self.key and not is_public else {}
        connection = http.client.HTTPConnection(self.addresses["storefront" if is_public else "admin"], timeout=120)
        body = call["body"] and call["body"].encode()
        connection.request(call["method"], call["path"], body, key | call["headers"])
        response = connection.getresponse()
        text = response.read().decode()
        connection.close()
        return response.status, json.loads(text) if text.startswith("{") else text

    def must(self, call):
        status, answer = self.send(call)
        assert status == 200, (call, answer)
        return answer

    def call(self, method, path, body=None):
        answer = self.must(request(method, path, body))
        assert not answer.get("refused"), (path, answer)
        return answer

    def settle(self):
        self.call("POST", "/v1/pages/await", {})

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()


class Site(http.server.BaseHTTPRequestHandler):
    PAGES = {
        "/products/lamp": {
            "@type": "Product", "sku": "lamp", "name": "Collected lamp", "brand": "Lumen", "image": "/lamp.jpg",
            "offers": {"@type": "Offer", "price": "19.90", "priceCurrency": "EUR", "availability": "InStock"},
        },
        "/journal/walking": {
            "@type": "Article", "headline": "Walking well", "datePublished": "2020-01-01", "keywords": "shoe, path",
            "articleSection": "Aisle 1", "description": "All about walking", "image": "/cover.jpg",
        },
    }

    def do_GET(self):
        if self.path.startswith("/search"):
            body = json.dumps({"url": "/found", "count": 31, "products": [{"id": "p5"}, {"id": "p9"}]})
        elif markup := self.PAGES.get(self.path):
            body = f"<title>Shop</title><script type='application/ld+json'>{json.dumps(markup)}</script>"
        else:
            return self.send_error(404)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass

    @classmethod
    def start(cls):
        """Returns its host and port."""
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), cls)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return f"127.0.0.1:{server.server_port}"
