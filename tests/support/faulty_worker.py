"""`python faulty_worker.py FAULT run ...` is the real command with one fault put into it. It mends nothing."""

import os
import signal
import sys
import time

from aiokafka.errors import KafkaError

from kugiri.cli.main import main
from kugiri.kafka.sending import Sender
from kugiri.pipeline.pipeline import Pipeline
from kugiri.worker.agent import App
from kugiri.worker.assignment import Assignment

prepare, send, fetch, start = Pipeline.prepare, Sender.send, Assignment.fetch, App.start
fault = sys.argv[1]


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def is_first_time():
    """A worker that restarts itself keeps its environment."""
    first = "HAS_FAILED" not in os.environ
    os.environ["HAS_FAILED"] = "1"
    return first


def faulty_prepare(pipeline, posts, *arguments, **keywords):
    poisoned = [post.text for post in posts if "毒" in post.text]
    if fault == "raise-always" or (fault == "raise-on-poison" and poisoned):
        raise RuntimeError(*poisoned)
    if fault == "hang-on-poison" and poisoned:
        time.sleep(3600)
    if fault == "die-before-learning" or (fault == "die-on-poison" and poisoned):
        die()
    return prepare(pipeline, posts, *arguments, **keywords)


async def faulty_send(sender, messages):
    if fault == "die-before-sending":
        die()
    if fault in ("freeze-before-sending", "freeze-send-and-die") and is_first_time():
        os.kill(os.getpid(), signal.SIGSTOP)
    refused = await send(sender, messages)
    if fault in ("die-before-commit", "freeze-send-and-die"):
        die()
    return refused


async def faulty_fetch(assignment, seconds):
    if fault == "consumer-crashes-once" and is_first_time():
        raise KafkaError
    return await fetch(assignment, seconds)


async def faulty_start(app):
    if fault == "freeze-before-consuming" and is_first_time():
        os.kill(os.getpid(), signal.SIGSTOP)
    await start(app)


Pipeline.prepare, Sender.send, Assignment.fetch, App.start = faulty_prepare, faulty_send, faulty_fetch, faulty_start
del sys.argv[1]
main()
