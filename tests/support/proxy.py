"""A TCP relay on loopback. In front of a server, it can take that server off the network, or add TLS and SASL."""

import asyncio
import contextlib
import ssl
import threading

from kugiri.demo.embedded.processes import LOOPBACK


class Proxy:
    def __init__(self, port: int, target_port: int, tls: ssl.SSLContext | None = None):
        self.gate = None  # an async function of the four streams, which lets a client through by returning True
        self._port, self.target_port, self._tls = port, target_port, tls
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.up()

    def up(self):
        self._server = self._run(asyncio.start_server(self._relay, LOOPBACK, self._port, ssl=self._tls))

    def down(self):
        """Resets every connection and refuses new ones."""
        self._run(self._disconnect())

    def close(self):
        self.down()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _disconnect(self):
        self._server.close()
        await asyncio.sleep(0.05)  # lets connections that were just accepted reach _relay
        relays = asyncio.all_tasks() - {asyncio.current_task()}
        for relay in relays:
            relay.cancel()
        await asyncio.gather(*relays, return_exceptions=True)

    async def _relay(self, client_reader, client_writer):
        with contextlib.suppress(OSError, EOFError, asyncio.CancelledError), contextlib.ExitStack() as stack:
            stack.callback(client_writer.transport.abort)
            reader, writer = await asyncio.open_connection(LOOPBACK, self.target_port)
            stack.callback(writer.transport.abort)
            if not self.gate or await self.gate(client_reader, client_writer, reader, writer):
                await asyncio.gather(_copy(client_reader, writer), _copy(reader, client_writer))


async def _copy(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while data := await reader.read(1 << 18):
            writer.write(data)
            await writer.drain()


def size_gate(limit):
    """For a Proxy's `gate`: hangs up on a Kafka request over the limit, as Event Hubs does."""

    async def gate(client_reader, client_writer, reader, writer):
        answering = asyncio.create_task(_copy(reader, client_writer))
        try:
            while (size := int.from_bytes(await client_reader.readexactly(4))) <= limit:
                writer.write(size.to_bytes(4) + await client_reader.readexactly(size))
        finally:
            answering.cancel()
        return False

    return gate
