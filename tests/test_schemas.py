"""The schemas, the example consumer and docs/events.md against what a worker really reads and writes."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from jsonschema import Draft202012Validator

from kugiri import Segmenter
from kugiri.cli.main import kugiri
from kugiri.errors import InvalidPostError
from kugiri.posts.post import encode_post, parse_post
from kugiri.schemas import SCHEMAS, event_schema, post_schema
from tests.support.rig import TEACHING, make_posts, wait_until
from tests.support.servers import Tansu

ROOT = Path(__file__).parents[1]
MANUAL = ROOT / "docs/events.md"
POSTS = [
    {"id": "plain", "text": TEACHING + make_posts(1)[0]["text"]},
    {"id": "blank", "text": ""},
    {"id": 7, "html": "<h2>朝</h2><p>パンを焼いた。</p>", "text": None, "published_at": 1798848000, "other": 1},
    {"id": "full", "text": "🍞", "title": "題", "url": "https://blog.example/", "source": "s", "meta": {"n": [1]}},
]


@pytest.mark.parametrize("name", SCHEMAS)
def test_the_published_copy_is_current(name):
    printed = CliRunner().invoke(kugiri, ["schema", name]).output
    Draft202012Validator.check_schema(json.loads(printed))
    path = f"docs/schemas/{name}.schema.json"
    assert (ROOT / path).read_text() == printed, f"run: kugiri schema {name} > {path}"


@pytest.mark.parametrize("post", POSTS)
def test_a_post_is_valid_as_sent_and_as_we_send_it(post):
    for fields in (post, json.loads(encode_post(parse_post(json.dumps(post).encode())))):
        Draft202012Validator(post_schema()).validate(fields)


@pytest.mark.parametrize("post", [[], {}, {"title": "題"}, {"text": 7}, {"text": None}, {"text": "a" * 500_001}])
def test_what_a_worker_refuses_is_invalid(post):
    assert not Draft202012Validator(post_schema()).is_valid(post)
    with pytest.raises(InvalidPostError):
        parse_post(json.dumps(post).encode())


@pytest.mark.parametrize("options", ["", "--no-segment-text --segment-vectors --method variation"])
def test_a_workers_events_are_valid_and_documented(rig, options):
    rig.start_worker("--segments", "2", *options.split())
    rig.send_raw([(None, json.dumps(post).encode()) for post in POSTS])
    wait_until(lambda: len(rig.records) >= len(POSTS))
    validator = Draft202012Validator(event_schema())
    for event in rig.events:
        validator.validate(event)
        assert {*event} <= {*validator.schema["properties"]}
    event = next(event for event in rig.events if event["post_id"] == "plain")
    assert not validator.is_valid(event | {"boundaries": [event["boundaries"][0] | {"confidence": 2}]})
    assert ("vector" in event["segments"][0], "text" in event["segments"][0]) == (bool(options), not options)
    names = [*event, *event["segments"][0], *event["boundaries"][0], *dict(rig.records[0].headers)]
    assert [name for name in names if f"{name}`" not in MANUAL.read_text()] == []


def test_the_manuals_examples_are_real():
    post, event = map(json.loads, re.findall(r"```json\n(.*?)```", MANUAL.read_text(), re.DOTALL))
    Draft202012Validator(post_schema()).validate(post)
    Draft202012Validator(event_schema()).validate(event)
    assert Segmenter().segment(post).to_dict() | {"processed_at": event["processed_at"]} == event


def test_the_example_consumer_prints_topics_and_deletions(processes, make_rig, redis_url):
    broker = Tansu(processes).address
    rig = make_rig(broker, redis_url)
    rig.start_worker()
    rig.send_raw([(b"bread", json.dumps({"text": TEACHING}).encode()), (b"bread", None)])
    wait_until(lambda: len(rig.records) == 2)
    command = [sys.executable, ROOT / "examples/consumer.py", broker, rig.output]
    with processes.start(command, stdout=subprocess.PIPE).stdout as output:
        lines = [output.readline().decode().strip() for _ in range(2)]
    assert lines == [f"'bread' {[each['keywords'] for each in rig.events[0]['segments']]}", "'bread' deleted"]
