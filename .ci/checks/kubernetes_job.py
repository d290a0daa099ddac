"""Runs a backup CronJob's two containers as local commands, against the server at the given URL."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

path, name, vitrine, url = sys.argv[1:]
objects = {(item["kind"], item["metadata"]["name"]): item for item in json.loads(Path(path).read_text())["items"]}
pod = objects["CronJob", name]["spec"]["jobTemplate"]["spec"]["template"]["spec"]
[save], [upload] = pod["initContainers"], pod["containers"]

settings = objects["ConfigMap", upload["envFrom"][0]["configMapRef"]["name"]]["data"]
# The caller's variables come last, since they name the bucket's server.
environment = settings | {variable["name"]: variable["value"] for variable in upload["env"]} | dict(os.environ)
arguments = [url if word == "http://vitrine-admin.vitrine:8081" else word for word in save["args"]]
assert url in arguments, arguments
with tempfile.TemporaryDirectory() as folder:
    subprocess.run([vitrine, *arguments], cwd=folder, check=True)
    subprocess.run(upload["command"], cwd=folder, env=environment, check=True)
