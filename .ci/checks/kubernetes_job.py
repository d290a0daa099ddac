"""Runs a Job's or a CronJob's two containers as local commands, against the server at the given URL."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

path, name, vitrine, url = sys.argv[1:]
objects = {(item["kind"], item["metadata"]["name"]): item for item in json.loads(Path(path).read_text())["items"]}
job = objects.get(("Job", name)) or objects["CronJob", name]["spec"]["jobTemplate"]
pod = job["spec"]["template"]["spec"]

with tempfile.TemporaryDirectory() as folder:
    for container in pod["initContainers"] + pod["containers"]:
        if "args" in container:
            arguments = [url if word == "http://vitrine-admin.vitrine:8081" else word for word in container["args"]]
            assert all(word == url or "://" not in word for word in arguments), arguments
            subprocess.run([vitrine, *arguments], cwd=folder, check=True)
        else:
            settings = objects["ConfigMap", container["envFrom"][0]["configMapRef"]["name"]]["data"]
            own = {variable["name"]: variable.get("value", "") for variable in container["env"]}
            # The caller's variables come last, since they name the bucket's server.
            subprocess.run(container["command"], cwd=folder, env=settings | own | dict(os.environ), check=True)
