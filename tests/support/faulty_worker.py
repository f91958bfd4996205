"""`python faulty_worker.py FAULT run ...` is the real command with one fault put into it."""

import os
import signal
import sys
import time

from aiokafka.errors import KafkaError

from kugiri.cli.main import main
from kugiri.kafka.sending import Sender
from kugiri.pipeline.pipeline import Pipeline
from kugiri.worker.assignment import Assignment

add, send, fetch = Pipeline.add, Sender.send, Assignment.fetch
fault = sys.argv[1]


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def faulty_add(pipeline, posts, *arguments, **keywords):
    poisoned = [post.text for post in posts if "毒" in post.text]
    if fault == "raise-always" or (fault == "raise-on-poison" and poisoned):
        raise RuntimeError(*poisoned)
    if fault == "hang-on-poison" and poisoned:
        time.sleep(3600)
    if fault == "die-before-learning":
        die()
    return add(pipeline, posts, *arguments, **keywords)


async def faulty_send(sender, messages):
    if fault == "die-before-sending":
        die()
    refused = await send(sender, messages)
    if fault == "die-before-commit":
        die()
    return refused


async def faulty_fetch(consumer, timeout):
    if fault == "consumer-crashes-once" and not os.environ.get("HAS_CRASHED"):
        os.environ["HAS_CRASHED"] = "1"  # the worker's restart keeps the environment
        raise KafkaError
    return await fetch(consumer, timeout)


Pipeline.add, Sender.send, Assignment.fetch = faulty_add, faulty_send, faulty_fetch
del sys.argv[1]
main()
