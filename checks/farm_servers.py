"""For farm.py: a real server on loopback, and a proxy that makes it misbehave."""

import hashlib
import importlib
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from support import TOOLS

sys.path.append(str(TOOLS / "buildstream"))
grpc: Any = importlib.import_module("grpc")
api: Any = importlib.import_module("buildstream._protos.build.bazel.remote.execution.v2.remote_execution_pb2")
operations: Any = importlib.import_module("buildstream._protos.google.longrunning.operations_pb2")

BUILDBOX = TOOLS / "buildstream/buildstream/subprojects/buildbox"
DIRECT = [("grpc.enable_http_proxy", 0)]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Server:
    """buildbox-casd with an empty store. Its workers see no file but those of their action."""

    def __init__(self, folder: Path) -> None:
        port = free_port()
        self.folder, self.url = folder, f"grpc://127.0.0.1:{port}"
        command = [f"--bind=127.0.0.1:{port}", f"--buildbox-run={BUILDBOX / 'buildbox-run'}", "--jobs=2", str(folder)]
        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen([BUILDBOX / "buildbox-casd", *command], stdout=quiet, stderr=quiet)
        soon = [("grpc.initial_reconnect_backoff_ms", 100), ("grpc.max_reconnect_backoff_ms", 100)]
        self.channel = grpc.insecure_channel(f"127.0.0.1:{port}", DIRECT + soon)
        grpc.channel_ready_future(self.channel).result(timeout=30)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def blob(self, sha256: str) -> Path:
        return self.folder / "cas/objects" / sha256[:2] / sha256[2:]

    def blob_of(self, content: bytes) -> Path:
        return self.blob(hashlib.sha256(content).hexdigest())

    def add(self, content: bytes) -> Any:
        self.blob_of(content).parent.mkdir(exist_ok=True)
        self.blob_of(content).write_bytes(content)
        return api.Digest(hash=hashlib.sha256(content).hexdigest(), size_bytes=len(content))


class Call:
    """One call to the proxy."""

    def __init__(self, server: Server, path: str, requests: list[bytes], context: Any) -> None:
        self.server, self.path, self.requests, self.context = server, path, requests, context
        self.method = path.rsplit("/", 1)[1]
        self.headers = dict(context.invocation_metadata())

    def forward(self) -> Iterator[bytes]:
        try:
            yield from self.server.channel.stream_stream(self.path)(iter(self.requests))
        except grpc.RpcError as error:
            self.context.abort(error.code(), error.details())

    def fail(self, code: str, message: str = "") -> Iterator[bytes]:
        self.context.abort(grpc.StatusCode[code], message)
        return iter(())


Hook = Callable[[Call], Iterator[bytes]]


class Proxy:
    """Passes calls to a server and records them. A hook, by the method's name, answers in its place."""

    def __init__(self, server: Server, hooks: dict[str, Hook], tls: tuple[bytes, bytes] | None = None) -> None:
        self.server, self.hooks = server, hooks
        self.calls: list[Call] = []
        self.listener = grpc.server(ThreadPoolExecutor(32), [self])
        if tls:
            port = self.listener.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([tls]))
        else:
            port = self.listener.add_insecure_port("127.0.0.1:0")
        self.url = f"grpc{'s' if tls else ''}://127.0.0.1:{port}"
        self.listener.start()

    def stop(self) -> None:
        self.listener.stop(0)

    def made(self, method: str) -> list[Call]:
        return [call for call in self.calls if call.method == method]

    def service(self, details: Any) -> Any:
        def answer(requests: Iterator[bytes], context: Any) -> Iterator[bytes]:
            call = Call(self.server, details.method, list(requests), context)
            self.calls.append(call)
            yield from self.hooks.get(call.method, Call.forward)(call)

        return grpc.stream_stream_rpc_method_handler(answer)


def finished(**fields: Any) -> Iterator[bytes]:
    """The last word on an action, from the fields of its ExecuteResponse."""
    operation = operations.Operation(name="made-up", done=True)
    operation.response.Pack(api.ExecuteResponse(**fields))
    yield operation.SerializeToString()
