"""The commands, variables, ports and paths in the deployment files are the product's."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import pytest
import yaml

from kugiri.cli.main import kugiri
from kugiri.kafka.topics import PARTITIONS, TOPIC_MESSAGE_BYTES
from tests.support.rig import make_posts

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text()
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text())
SERVICES = COMPOSE["services"]
JOBS = yaml.safe_load((ROOT / "deploy/prometheus/prometheus.yml").read_text())["scrape_configs"]
SCRAPED_PORTS = {name: each["port"] for job in JOBS for each in job["dns_sd_configs"] for name in each["names"]}
MANIFESTS = [each for path in ROOT.glob("deploy/kubernetes/*.yaml") for each in yaml.safe_load_all(path.read_text())]
PODS = [each["spec"]["template"]["spec"] for each in MANIFESTS if each["kind"] == "Deployment"]


def command_named(name):
    return kugiri.get_command(click.Context(kugiri), name)


def variables_of(name):
    parameters = command_named(name).params
    files = re.findall(r"KUGIRI_\w+_FILE", " ".join(getattr(each, "help", None) or "" for each in parameters))
    return {each.envvar for each in parameters} | {*files}


@pytest.fixture
def parse(monkeypatch):
    """What the command makes of these arguments and variables. It is not run."""

    def parse(arguments, variables):
        name, *rest = arguments
        assert {*variables} <= variables_of(name)
        for variable, value in variables.items():
            monkeypatch.setenv(variable, value)
        return command_named(name).make_context(name, rest).params

    return parse


@pytest.mark.parametrize("name", ["worker", "dashboard"])
def test_compose_checks_and_publishes_the_port_that_is_served(name, parse, tmp_path):
    service = SERVICES[name]
    subprocess.run(SERVICES["token"]["entrypoint"], cwd=tmp_path, env={"PATH": f"{sys.prefix}/bin:/usr/bin:/bin"})
    variables = {key: value.replace("/var/lib/kugiri", str(tmp_path)) for key, value in service["environment"].items()}
    settings = parse(service["command"], variables)
    assert settings["web_host"] == "0.0.0.0"
    assert f":{settings['web_port']}/healthz" in service["healthcheck"]["test"][-1]
    assert f"://{settings['broker']}" in SERVICES["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
    if name == "dashboard":
        assert len(settings["token"]) > 40
        assert service["ports"][0].endswith(f":{settings['web_port']}")
    else:
        assert SCRAPED_PORTS[name] == settings["web_port"]
        assert "ports" not in service and "container_name" not in service  # either would stop it from scaling


@pytest.mark.parametrize("name", ["worker", "dashboard", "poller"])
def test_each_of_our_services_follows_the_shared_settings(name):
    assert COMPOSE["x-settings"].items() <= SERVICES[name]["environment"].items()


def test_the_poller_is_scraped_and_its_state_is_on_its_volume(parse):
    poller = SERVICES["poller"]
    variables = {name: value for name, value in poller["environment"].items() if name != "KUGIRI_REDIS"}
    settings = parse(poller["command"], variables | {"KUGIRI_FEEDS": "http://a.example http://b.example"})
    assert (settings["web_host"], settings["web_port"]) == ("0.0.0.0", SCRAPED_PORTS["poller"])
    assert f":{settings['web_port']}/healthz" in poller["healthcheck"]["test"][-1]
    assert len(settings["sources"]) == 2
    assert poller["volumes"] == [f"poller:{settings['state'].parent}"]


def test_the_dashboards_history_is_on_a_volume_that_it_may_write(parse):
    service = SERVICES["dashboard"]
    folder = Path(parse(["dashboard"], {"KUGIRI_HISTORY": service["environment"]["KUGIRI_HISTORY"]})["history"]).parent
    assert f"history:{folder}" in service["volumes"] and "history" in COMPOSE["volumes"]
    assert str(folder) in re.findall(r"install -d -o kugiri (.+)", DOCKERFILE)[0].split()

    (pod,) = [pod for pod in PODS if pod["containers"][0]["args"] == ["dashboard"]]
    (container,), (claim,) = pod["containers"], [each for each in MANIFESTS if each["kind"] == "PersistentVolumeClaim"]
    (path,) = [each["value"] for each in container["env"] if each["name"] == "KUGIRI_HISTORY"]
    assert {"name": "history", "mountPath": str(Path(path).parent)} in container["volumeMounts"]
    assert {"name": "history", "persistentVolumeClaim": {"claimName": claim["metadata"]["name"]}} in pod["volumes"]
    assert pod["securityContext"]["fsGroup"] == pod["securityContext"]["runAsGroup"]


def test_compose_pins_its_images_and_stays_on_loopback():
    for service in SERVICES.values():
        assert "build" in service or re.search(r":v?\d+\.\d+\.\d+", service["image"])
        assert all(port.startswith("127.0.0.1:") for port in service.get("ports", []))
        assert all((ROOT / each.split(":")[0]).is_dir() for each in service.get("volumes", []) if each[0] == ".")


def test_topics_that_composes_broker_makes_are_like_ours():
    broker = SERVICES["kafka"]["environment"]
    assert (broker["KAFKA_NUM_PARTITIONS"], broker["KAFKA_MESSAGE_MAX_BYTES"]) == (PARTITIONS, TOPIC_MESSAGE_BYTES)


@pytest.mark.parametrize("pod", PODS, ids=lambda pod: pod["containers"][0]["name"])
def test_kubernetes_probes_the_port_that_is_served(pod, parse):
    (container,) = pod["containers"]
    (config,) = [each["data"] for each in MANIFESTS if each["kind"] == "ConfigMap"]
    settings = parse(container["args"], config | {each["name"]: "secret" for each in container["env"]})
    assert (settings["web_host"], settings["web_port"]) == ("0.0.0.0", container["ports"][0]["containerPort"])
    assert settings.get("token", "secret") == "secret"
    assert f"USER {pod['securityContext']['runAsUser']}:" in DOCKERFILE
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert container["image"] == f"kugiri:{version}"


def test_the_systemd_unit_runs_a_worker_with_every_example_setting(parse):
    folder = ROOT / "deploy/systemd"
    (arguments,) = re.findall(r"^ExecStart=.* kugiri (.+)", (folder / "kugiri.service").read_text(), re.MULTILINE)
    variables = dict(re.findall(r"(KUGIRI_\w+)=(.*)", (folder / "kugiri.env").read_text()))
    assert parse(arguments.split(), variables)["tls"] is True


def test_the_image_is_built_from_files_that_exist_and_are_not_ignored(parse):
    allowed = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    copied = [name for line in re.findall(r"^COPY (?!--)(.+)", DOCKERFILE, re.MULTILINE) for name in line.split()[:-1]]
    assert sorted(copied) == sorted(allowed) and all((ROOT / name).exists() for name in copied)
    assert parse(json.loads(DOCKERFILE.rpartition("\nCMD ")[2]), {})["web_host"] == "127.0.0.1"


@pytest.mark.parametrize("page", ["deployment", "operations", "dashboard", "events"])
def test_the_docs_name_only_variables_that_exist(page):
    named = set(re.findall(r"KUGIRI_[A-Z_]+", (ROOT / f"docs/{page}.md").read_text()))
    assert named - {"KUGIRI_TEST_BROKER", "KUGIRI_KAFKA_"} <= set().union(
        *map(variables_of, ["run", "dashboard", "poll"])
    )


def test_a_worker_writes_no_file_so_its_file_system_can_be_read_only(rig, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rig.start_worker(environment={"HOME": str(tmp_path)})
    rig.send(make_posts(1))
    rig.wait_for_events(make_posts(1))
    assert list(tmp_path.iterdir()) == []
