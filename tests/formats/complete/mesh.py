"""A mesh's Kafka topics and snapshots, with its profiles in a replica's folder or in Aerospike."""

import json
import os
import secrets
import shutil
import socket
from pathlib import Path

import aerospike
from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, ConfigResource, ConfigSource

import answers
import shoppers
from deployment import WRITING, Deployment, archive, await_page_counts
from server import Server, run, wait_for

PROCESSES = {"profile": ["profile"], "ranking": ["ranking"], "rest": ["composer", "cards", "ingest", "harvester"]}
PARTITIONS = 4


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Mesh:
    def __init__(self, brokers, aerospike_host):
        self.brokers = brokers
        self.prefix = f"formats-{secrets.token_hex(4)}"
        self.addresses = {name: free_address() for name in PROCESSES}
        lines = [
            f'kafka.brokers = "{brokers}"',
            f'kafka.topic_prefix = "{self.prefix}"',
            f"kafka.partitions = {PARTITIONS}",
            "kafka.replication_factor = 1",
            'snapshots = { folder = "snapshots", publish = "2s" }',
            'composer.deadline = "1s"',
        ]
        for name, roles in PROCESSES.items():
            lines += [f'mesh.peers.{role} = ["{self.addresses[name]}"]' for role in roles if role != "composer"]
        if aerospike_host:
            lines.append(f'aerospike.hosts = "{aerospike_host}"')
        self.deployment = Deployment("\n".join(lines) + "\n")

    def start(self, names, settings):
        def launch(name):
            roles = [word for role in PROCESSES[name] for word in ["--role", role]]
            listen = {"VITRINE__MESH__LISTEN": self.addresses[name]}
            return Server(*roles, "--data", f"{name}0", key=self.deployment.key, **listen, **settings)

        return [server.ready() for server in [launch(name) for name in names]]

    def set_a_record_aside(self):
        producer = Producer({"bootstrap.servers": self.brokers})
        producer.produce(f"{self.prefix}.events", key=b"a key", value=b"not a record", partition=2)
        producer.flush()
        wait_for("the record to be set aside", lambda: "events/2/" in self.rejects())

    def rejects(self):
        return run("--config", "reading.toml", "rejects", "list")

    def dump(self):
        """Each topic with its settings and records, and the profile group's commits."""
        admin = AdminClient({"bootstrap.servers": self.brokers})
        group = {"group.id": f"{self.prefix}.profile", "enable.auto.commit": False}
        consumer = Consumer({"bootstrap.servers": self.brokers} | group)
        topics = {}
        for name, topic in admin.list_topics().topics.items():
            if name.startswith(f"{self.prefix}."):
                [described] = admin.describe_configs([ConfigResource("topic", name)]).values()
                own = lambda entry: entry.source == ConfigSource.DYNAMIC_TOPIC_CONFIG.value
                topics[name.removeprefix(f"{self.prefix}.")] = {
                    "settings": {entry.name: entry.value for entry in described.result().values() if own(entry)},
                    "partitions": [list(records(consumer, name, number)) for number in sorted(topic.partitions)],
                }
        events = [TopicPartition(f"{self.prefix}.events", number) for number in range(PARTITIONS)]
        commits = [partition.offset for partition in consumer.committed(events)]
        consumer.close()
        return {"topics": topics, "commits": commits}


def records(consumer, topic, partition):
    """No offset is missing, so appending them to an empty partition gives each its own again."""
    start = TopicPartition(topic, partition, OFFSET_BEGINNING)
    consumer.assign([start])
    for offset in range(consumer.get_watermark_offsets(start)[1]):
        record = consumer.poll(60)
        assert record.offset() == offset
        yield {"key": (record.key() or b"").hex(), "value": (record.value() or b"").hex()}


def aerospike_records(host):
    """By their digests. A blob is a list of its bytes."""
    name, port = host.split(":")
    client = aerospike.client({"hosts": [(name, int(port))]})
    found = {}
    for (_, shop, key, digest), _, bins in client.query("vitrine").results():
        found[bytes(digest)] = {"set": shop, "key": list(key), "bins": {name: list(bins[name]) for name in bins}}
    client.close()
    return found


def make(brokers, aerospike_host=None):
    mesh = Mesh(brokers, aerospike_host)
    deployment = mesh.deployment
    run("--config", "reading.toml", "restore", "seed.backup", "--data", "profile0")
    profile, ranking, rest = mesh.start(PROCESSES, WRITING)
    deployment.fill(rest, past_visitors=260)
    mesh.set_a_record_aside()
    ranking.stop()

    # Ranking is killed, so these facts are in no snapshot.
    [ranking] = mesh.start(["ranking"], WRITING)
    wait_for("ranking", lambda: not rest.call("GET", "/v1/home")["degraded"])
    shoppers.wave(rest, "b")
    rest.settle()
    ranking.kill()
    # These events are in no profile.
    profile.stop()
    shoppers.wave(rest, "c")
    await_page_counts()
    rest.kill()

    os.mkdir("mesh")
    for folder in ["snapshots"] if aerospike_host else ["snapshots", "profile0"]:
        shutil.copytree(folder, f"mesh/{folder}")
    Path("kafka.json").write_text(json.dumps(mesh.dump()))
    Path("rejects.txt").write_text(mesh.rejects())
    stored = aerospike_records(aerospike_host) if aerospike_host else {}

    *_, rest = mesh.start(PROCESSES, {"VITRINE_CONFIG": "reading.toml"})
    answers.save(rest, "answers.json", deployment.secrets)
    files = ["kafka.json", "rejects.txt", "answers.json"]
    if aerospike_host:
        # Those that came later have no bins, so that a test can delete what its last run left.
        later = {digest: record | {"bins": {}} for digest, record in aerospike_records(aerospike_host).items()}
        Path("aerospike.json").write_text(json.dumps(list((later | stored).values())))
        files.append("aerospike.json")
    name = "aerospike" if aerospike_host else "kafka"
    archive(f"{Path('seed/FORMAT').read_text()}-{name}", *files, "-C", "mesh", *os.listdir("mesh"))
