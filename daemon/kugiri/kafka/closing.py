"""A consumer that can be closed while the broker is down."""

import asyncio

from aiokafka import AIOKafkaConsumer


def is_stray_cancellation() -> bool:
    """For a handler of CancelledError: nobody has cancelled this task, so the error is another task's."""
    task = asyncio.current_task()
    return task is not None and not task.cancelling()


class ClosableConsumer(AIOKafkaConsumer):  # type: ignore[misc]
    async def stop(self) -> None:
        """aiokafka's own raises the CancelledError of a fetch that was retrying, and leaves its client running."""
        try:
            await super().stop()
        except asyncio.CancelledError:
            if not is_stray_cancellation():
                raise
            await self._client.close()
