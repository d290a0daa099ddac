"""The steps that one process and a mesh have in common."""

import glob
import shutil
import subprocess
import time
from pathlib import Path

import catalog
import settings
import shoppers
from server import SHOPIFY_SECRET, Server, Site, run, webhook

HERE = Path(__file__).resolve().parent
# The poller must come round while the data is written.
WRITING = {"VITRINE__CARDS__PERIODS__NEW": "1s", "VITRINE_CONFIG": "writing.toml"}


class Deployment:
    def __init__(self, more_settings=""):
        self.site = Site.start()
        shutil.copy(HERE / "settings.toml", ".")
        text = more_settings + Path("settings.toml").read_text().replace("{site}", self.site)
        Path("reading.toml").write_text(text)
        Path("writing.toml").write_text(text + catalog.FEEDS)
        # It begins as the restored backup of another, which leaves a mark in its settings.
        self.key = run("keys", "issue", "ops", "--role", "admin", "--all-shops", "--data", "seed")
        Path("key").write_text(self.key)
        self.place_old_order()
        run("backup", "seed.backup", "--data", "seed")

    def place_old_order(self):
        """Its buyer is due to be forgotten by the next server."""
        library = glob.glob("/usr/lib/*/faketime/libfaketimeMT.so.1")[0]
        past = {"LD_PRELOAD": library, "FAKETIME": "-26d", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}
        secret = {"VITRINE__SERVER__SHOPIFY_SECRETS__DEFAULT": SHOPIFY_SECRET.decode()}
        server = Server("--data", "seed", key=self.key, **past, **secret).ready()
        server.must(webhook("orders/create", shoppers.shopify_order(3, "lapsed@example.com")))
        server.stop()

    def fill(self, server, past_visitors):
        catalog.products(server)
        server.must(shoppers.history(past_visitors))
        catalog.mixcards(server)
        catalog.shopify(server)
        catalog.collected(server, self.site)
        catalog.feeds(server)
        settings.shops(server)
        self.secrets = settings.keys(server)
        server.settle()
        settings.merchandising(server, catalog.polled_card(server))
        shoppers.wave(server, "a")
        shoppers.shopify_buyers(server)
        server.settle()


def await_page_counts():
    """They are written every 10 seconds."""
    time.sleep(11)


def archive(name, *files):
    path = HERE.parent / f"{name}.tar.gz"
    subprocess.run(["tar", "--owner=0", "--group=0", "--numeric-owner", "-czf", path, "key", "settings.toml", *files], check=True)
    print(f"Made {path}")
