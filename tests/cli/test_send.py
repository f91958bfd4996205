import json
import subprocess

from kugiri.demo.embedded.processes import LOOPBACK, free_port
from kugiri.posts.limits import MAX_POST_CHARS
from tests.support.rig import KUGIRI, make_posts


def test_a_bad_line_is_reported_and_the_rest_arrive_the_largest_post_included(rig, tmp_path):
    posts = [*make_posts(3), {"id": "largest", "text": ("今日は晴れた。" * MAX_POST_CHARS)[:MAX_POST_CHARS]}]
    path = tmp_path / "posts.jsonl"
    path.write_text("\n".join([json.dumps(posts[0]), "{broken", *map(json.dumps, posts[1:])]))
    command = [*KUGIRI, "send", *rig.connection, "--input-topic", rig.input, path]
    rig.listen()
    rig.start_worker()
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, f"Sent 4 posts to {rig.input}.\n")
    assert "posts.jsonl:2" in result.stderr
    rig.wait_for_events(posts)

    with subprocess.Popen([*command[:-1], "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as pipe:
        (post,) = make_posts(1, "piped")
        pipe.stdin.write(json.dumps(post).encode() + b"\n")
        pipe.stdin.flush()
        rig.wait_for_events([post])  # while the pipe is still open
    assert pipe.returncode == 0


def test_a_broker_that_is_down_is_named():
    address = f"{LOOPBACK}:{free_port()}"
    result = subprocess.run([*KUGIRI, "send", "--broker", address, "-"], input="本文", capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Error: Kafka at {address}: cannot connect")
