import base64
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import redis
from click.testing import CliRunner

from kugiri import Segmenter
from kugiri.cli.main import kugiri
from kugiri.concepts.store import open_store
from kugiri.concepts.store.keyspace import PREFIX
from kugiri.concepts.store.records import CONTEXT_BYTES, as_contexts, posts_in
from kugiri.model.model import word_hashes
from kugiri.posts.post import digest_of
from tests.support.topics import BASEBALL, CURRY
from tests.support.words import invented

FIXTURES = Path(__file__).parent.parent / "fixtures"
DISH, ALONE = invented(2)
POSTS = [f"{DISH}と{sentence}" for sentence in CURRY] + [f"{BASEBALL[1]}{ALONE}。"]  # as the fixtures were taught


def base(url, *arguments, **settings):
    return CliRunner().invoke(kugiri, ["base", *map(str, arguments), "--redis", url], **settings)


def contents(url):
    """All that is stored, but for the base's identity and the way its counts are laid out."""
    client, store = redis.Redis.from_url(url), open_store(url, 1)
    store.recognises([])
    assert all(client.ttl(key) == -1 for key in client.scan_iter())
    hashes = [client.hgetall(PREFIX + name) for name in ("records", "texts", "posts", "versions")]
    sets = [client.zrange(PREFIX + name, 0, -1, withscores=True) for name in ("worth", "taught")]
    return hashes, sets, store.stats().posts, hash(store.counts.to_bytes())


def load_format_1(url):
    client = redis.Redis.from_url(url)
    for command in json.loads((FIXTURES / "redis-format-1.json").read_text(encoding="utf-8")):
        client.execute_command(*command)
    return client


@pytest.fixture
def taught(redis_url):
    list(Segmenter(redis=redis_url).segment_many(POSTS))
    return redis_url


def assert_knows_the_posts(url):
    assert "カレー" in json.loads(base(url, "near", DISH, "--json", "--count", 50).stdout)
    assert "投手" in json.loads(base(url, "near", ALONE, "--json", "--count", 50).stdout)
    assert [event.new_words for event in Segmenter(redis=url).segment_many(POSTS)] == [[]] * len(POSTS)
    assert json.loads(base(url, "stats", "--json").stdout)["learned_posts"] == len(POSTS)
    (store := open_store(url, 1)).recognises([])
    assert store.counts.frequencies().total > 20


def test_stats_and_near_show_what_was_learned(taught):
    assert_knows_the_posts(taught)
    assert "learned words  2\n" in base(taught, "stats").stdout


def test_near_takes_a_word_as_people_type_it_and_names_one_it_lacks(redis_url):
    assert base(redis_url, "near", "ｶﾚｰ").stdout == base(redis_url, "near", "カレー").stdout != ""
    missing = base(redis_url, "near", DISH)
    assert (missing.exit_code, f"{DISH} has no vector" in missing.stderr) == (1, True)


@pytest.mark.parametrize("name", ["base.jsonl", "base.jsonl.gz", "-"])
def test_export_and_import_round_trip(taught, redis_server, tmp_path, name):
    path = name if name == "-" else tmp_path / name
    exported = base(taught, "export", path)
    assert base(redis_server.url, "import", path, input=exported.stdout_bytes).stderr == "Imported 2 words.\n"
    assert contents(redis_server.url) == contents(taught)


def test_import_does_not_overwrite_a_base_unless_told_to(redis_url):
    Segmenter(redis=redis_url).segment(f"{invented(1, 9)[0]}を煮る。")
    assert "--replace" in base(redis_url, "import", FIXTURES / "export-format-1.jsonl").stderr
    assert base(redis_url, "import", FIXTURES / "export-format-1.jsonl", "--replace").exit_code == 0
    assert open_store(redis_url, 1).holds([DISH, *invented(1, 9)]) == [True, False]


@pytest.mark.parametrize(
    "resave",
    [
        bytes,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n\r\n"),
        lambda data: data.decode().encode("utf-16"),
    ],
)
def test_an_export_of_format_1_still_opens(redis_url, resave):
    assert base(redis_url, "import", input=resave((FIXTURES / "export-format-1.jsonl").read_bytes())).exit_code == 0
    assert_knows_the_posts(redis_url)


def test_an_export_of_format_2_opens_and_its_posts_can_be_withdrawn(redis_url):
    assert base(redis_url, "import", FIXTURES / "export-format-2.jsonl").exit_code == 0
    assert_knows_the_posts(redis_url)
    Segmenter(redis=redis_url).segment({"id": digest_of(POSTS[-1]), "text": ""})
    assert open_store(redis_url, 1).holds([DISH, ALONE]) == [True, False]


def test_a_redis_base_of_format_2_opens(redis_url):
    client = redis.Redis.from_url(redis_url)
    for command in json.loads((FIXTURES / "redis-format-2.json").read_text()):
        client.execute_command(*(part.encode("latin-1") for part in command))
    assert_knows_the_posts(redis_url)


def test_a_redis_base_of_format_1_is_upgraded_whole_by_any_number_of_clients_at_once(redis_url):
    client = load_format_1(redis_url)
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: open_store(redis_url, 9).stats().words, range(4))) == [2] * 4
    assert [key for key in client.scan_iter() if not key.startswith(PREFIX.encode())] == [b"kugiri:meta"]
    assert client.hgetall("kugiri:meta") == {b"format": b"2"}  # at which the release that wrote it stops
    store = open_store(redis_url, 9)
    store.recognises([])
    assert store.counts.frequencies().total == 37
    assert [len(posts_in(record)) for record in store.records([DISH, ALONE])] == [5, 1]
    assert_knows_the_posts(redis_url)


def test_an_upgrade_that_fails_midway_loses_nothing(redis_server):
    load_format_1(redis_server.url)
    redis_server.client.config_set("maxmemory", redis_server.client.info("memory")["used_memory"] + 1_000_000)
    assert "is full" in base(redis_server.url, "stats").stderr
    redis_server.client.config_set("maxmemory", 0)
    assert_knows_the_posts(redis_server.url)


def test_exporting_a_base_of_format_1_leaves_it_as_it_is(redis_url, redis_server):
    client = load_format_1(redis_url)
    assert base(redis_server.url, "import", input=base(redis_url, "export").stdout_bytes).exit_code == 0
    assert client.hget("kugiri:meta", "format") == b"1"
    assert_knows_the_posts(redis_server.url)


@pytest.mark.parametrize("relearned", [False, True])
def test_an_emptied_redis_does_not_replace_a_good_backup(taught, tmp_path, relearned):
    Segmenter(redis=taught).segment(f"{invented(1, 9)[0]}を煮る。")
    base(taught, "export", path := tmp_path / "words.jsonl.gz")
    backup = path.read_bytes()
    redis.Redis.from_url(taught).flushall()
    if relearned:
        Segmenter(redis=taught).segment(POSTS[0])
    result = base(taught, "export", path)
    assert (result.exit_code, path.read_bytes()) == (1, backup)
    assert ("may have been emptied" if relearned else "nothing to export") in result.stderr
    assert base(taught, "export", path, "--replace").exit_code == (0 if relearned else 1)


def test_an_export_goes_through_a_symbolic_link(taught, tmp_path):
    (link := tmp_path / "latest").symlink_to(target := tmp_path / "words.jsonl")
    assert base(taught, "export", link).exit_code == 0
    assert link.is_symlink() and DISH in target.read_text()


@pytest.mark.parametrize("key", ["records", "worth", "texts", "meta"])
def test_a_base_that_has_lost_a_key_is_not_exported(taught, tmp_path, key):
    redis.Redis.from_url(taught).delete(PREFIX + key)
    result = base(taught, "export", tmp_path / "words.jsonl")
    assert (result.exit_code, "noeviction" in result.stderr, list(tmp_path.iterdir())) == (1, True, [])


@pytest.mark.parametrize("policy", ["allkeys-lru", "volatile-lru"])
def test_an_import_that_redis_would_evict_fails_and_changes_nothing(redis_server, policy):
    Segmenter(redis=redis_server.url).segment(POSTS[0])
    before = contents(redis_server.url)
    redis_server.client.config_set("maxmemory-policy", policy)
    redis_server.client.config_set("maxmemory", redis_server.client.info("memory")["used_memory"] + 15_000_000)
    header, *_ = base(redis_server.url, "export").stdout.splitlines()
    record = base64.b64encode(b"\1" * 32 * CONTEXT_BYTES).decode()
    words = [json.dumps({"kind": "word", "word": word, "worth": 1, "record": record}) for word in invented(5_000)]
    export = "\n".join([header, *words, json.dumps({"kind": "end", "lines": len(words) + 1})])
    result = base(redis_server.url, "import", "--replace", input=export)
    assert (result.exit_code, "maxmemory" in result.stderr) == (1, True)
    assert contents(redis_server.url) == before


def test_forget_removes_words_as_entries_and_from_contexts_even_when_redis_is_full(redis_server):
    url, full_width = redis_server.url, ALONE.translate({code: code + 0xFEE0 for code in range(0x21, 0x7F)})
    Segmenter(redis=url).segment(f"{DISH}と{ALONE}は山田花子と病院で肺炎の治療を受けた。")
    redis_server.client.config_set("maxmemory", 1)
    result = base(url, "forget", full_width, "山田花子", "肺炎")
    assert result.stdout.endswith(": 1 learned word, and their uses in the contexts of 1 other.\n")
    kept, gone = open_store(url, 1).records([DISH, ALONE])
    held = {word: word_hashes([word])[0] in as_contexts(kept) for word in [ALONE, "山田", "花子", "肺炎", "病院"]}
    assert (gone, [word for word in held if held[word]]) == (b"", ["病院"])
    assert ALONE not in base(url, "export").stdout


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: [lines[0].replace('"format":2', '"format":3'), *lines[1:]], "has format 3"),
        (lambda lines: lines[:-1], "ends early"),
        (lambda lines: lines[:2] + lines[3:], "damaged at line"),
        (lambda lines: [line.replace('"record":"', '"record":"AQEB') for line in lines], "record cannot be read"),
        (lambda lines: ['{"text": "猫"}\n'], "not a kugiri export"),
    ],
)
def test_a_newer_or_damaged_export_is_refused_and_changes_nothing(taught, damage, message):
    before, lines = contents(taught), base(taught, "export").stdout.splitlines(keepends=True)
    result = base(taught, "import", "--replace", input="".join(damage(lines)))
    assert (result.exit_code, message in result.stderr) == (1, True)
    assert contents(taught) == before
