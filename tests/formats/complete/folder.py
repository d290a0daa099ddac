"""One process's data folder, and its backup."""

import os
import shutil
import threading
from pathlib import Path

import answers
import shoppers
from deployment import WRITING, Deployment, archive, await_page_counts
from server import Server, run


def back_up(server):
    """Events flow meanwhile, so that the backup holds some that its profiles lack."""
    done = threading.Event()

    def flow():
        for n in range(500):
            view = shoppers.event({"visitorId": f"passing{n}"}, "VIEW", {"productId": "p20"})
            server.call("POST", "/v1/events", {"events": [view]})
            if done.wait(0.005):
                return

    to = ["--to", f"http://{server.addresses['admin']}"]
    os.environ["VITRINE_KEY"] = server.key
    thread = threading.Thread(target=flow)
    thread.start()
    run("backup", "backup", *to)
    done.set()
    thread.join()
    server.call("DELETE", "/v1/profile?visitorId=v259")
    run("backup", "erasures", "--erasures-only", *to)


def make():
    deployment = Deployment()
    run("restore", "seed.backup", "--data", "data")
    server = Server("--data", "data", key=deployment.key, **WRITING).ready()
    # With fewer, training keeps no trees.
    deployment.fill(server, past_visitors=600)
    server.stop()

    # The server is killed, so these facts are in no snapshot.
    server = Server("--data", "data", key=deployment.key, **WRITING).ready()
    server.settle()
    shoppers.wave(server, "b")
    await_page_counts()
    back_up(server)
    shoppers.wave(server, "c")
    server.kill()

    shutil.copytree("data", "folder")
    run("restore", "backup", "--erasures", "erasures", "--data", "restored")
    for name in ["folder", "restored"]:
        server = Server("--data", name, key=deployment.key, VITRINE_CONFIG="reading.toml").ready()
        answers.save(server, f"{name}.json", deployment.secrets)
        server.kill()
    archive(f"{Path('data/FORMAT').read_text()}-folder", "data", "folder.json", "backup", "erasures", "restored.json")
