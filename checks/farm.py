#!/usr/bin/env python3
"""The remote cache and the farm, against buildbox-casd on loopback, in health and in trouble."""

import hashlib
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from farm_servers import Call, Hook, Proxy, Server, api, finished, operations
from PIL import Image
from support import CORPUS, HOTPOT, Argument, Check, hotpot, run

TOKEN = "open-sesame-1234"

# On a disk, making and removing the servers' many files takes longer than the tests do.
MEMORY = os.statvfs("/dev/shm")
if MEMORY.f_bavail * MEMORY.f_frsize > 1 << 30 and not MEMORY.f_flag & os.ST_NOEXEC:
    tempfile.tempdir = "/dev/shm"


class Build:
    """What one build did."""

    def __init__(self, done: subprocess.CompletedProcess[str], out: Path) -> None:
        self.text, self.out = done.stdout + done.stderr, out
        self.events: list[dict[str, Any]] = [json.loads(line) for line in done.stdout.splitlines()]
        self.summary = self.events[-1]
        self.remote = next((event for event in self.events if event["event"] == "remote"), {})
        self.warnings = [message for message in self.messages("warning") if message.startswith("grpc")]

    def messages(self, kind: str) -> list[str]:
        return [event["message"] for event in self.events if event["event"] == kind]

    def files(self) -> dict[str, str]:
        paths = [path for path in self.out.glob("desktop/**/*") if path.is_file()]
        return {str(path.relative_to(self.out)): hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}


class Farm(Check):
    """A server, and a project with a copy, an atlas, a small texture and one that needs streams."""

    def setUp(self) -> None:
        super().setUp()
        for name in "TOKEN", "TRUST", "WORKER":
            os.environ.pop(f"HOTPOT_REMOTE_{name}", None)
        self.server = Server(self.scratch / "server")
        self.addCleanup(self.server.stop)
        self.project, self.builds = self.scratch / "project", 0
        self.project.mkdir()
        for name, side in ("large", 700), ("small", 16), ("sprite1", 8), ("sprite2", 9):
            noise = random.Random(side).randbytes(side * side * 3)
            Image.frombytes("RGB", (side, side), noise).save(self.project / f"{name}.png", compress_level=1)
        (self.project / "notes.txt").write_text("copied")
        self.manifest("")

    def manifest(self, top: str, large: str = 'format = "rgba8"') -> None:
        tables = f'[[rule]]\nmatch = "large.*"\n{large}\n[[atlas]]\nname = "sheet"\nmatch = "sprite*"'
        (self.project / "hotpot.toml").write_text(f"{top}\n{tables}\n")

    def proxy(self, tls: tuple[bytes, bytes] | None = None, **hooks: Hook) -> Proxy:
        proxy = Proxy(self.server, hooks, tls)
        self.addCleanup(proxy.stop)
        return proxy

    def build(self, *flags: Argument, code: int = 0, env: dict[str, str] | None = None) -> Build:
        """Builds as a new checkout would: with no outputs, and an empty local cache."""
        self.builds += 1
        out, cache = self.scratch / f"out{self.builds}", self.scratch / f"cache{self.builds}"
        places: list[Argument] = [self.project, "--out", out, "--cache-dir", cache]
        return Build(run(HOTPOT, "build", *places, "--message-format=json", *flags, code=code, env=env), out)

    def sound(self, build: Build, warning: str | None = None) -> Build:
        """Asserts that the outputs are a local build's, and that there was that one warning or none."""
        self.assertEqual(len(build.warnings), warning is not None, build.warnings)
        self.assertIn(warning or "", "".join(build.warnings))
        self.assertTrue(build.files())
        self.assertEqual(build.files(), self.build("--no-remote").files())
        return build

    def on_farm(self, url: str, *flags: Argument) -> Build:
        return self.build("--remote-exec", url, "-j0", *flags)


class SharedCache(Farm):
    def test_a_second_checkout_cooks_nothing(self) -> None:
        first = self.sound(self.build("--remote-cache", self.server.url))
        self.assertEqual((first.summary["cooked"], first.remote["stored"]), (4, 4))
        self.project = Path(shutil.copytree(self.project, self.scratch / "elsewhere"))
        self.manifest(f'remote-cache = "{self.server.url}"')
        self.assertEqual(self.build("--dry-run").summary["cached"], 4)
        second = self.sound(self.build())
        self.assertEqual((second.summary["cooked"], second.summary["cached"], second.remote["stored"]), (0, 4, 0))
        self.assertEqual(self.build("--no-cache").summary["cooked"], 4)

    def test_a_download_is_written_once_and_an_edit_of_it_reaches_no_other_build(self) -> None:
        self.build("--remote-cache", self.server.url)
        large = self.build("--remote-cache", self.server.url).out / "desktop/large.dds"
        content, cache = large.read_bytes(), self.scratch / "cache2"
        self.assertEqual(large.stat().st_nlink, 2)
        for out, cooked in ("intact", 0), ("edited", 1):
            places: list[Argument] = ["--out", self.scratch / out, "--cache-dir", cache]
            build = Build(run(HOTPOT, "build", self.project, *places, "--message-format=json"), self.scratch / out)
            self.assertEqual((build.summary["cooked"], (build.out / "desktop/large.dds").read_bytes()), (cooked, content))
            large.write_bytes(content[::-1])

    def test_what_the_local_cache_held_is_shared_too(self) -> None:
        for out, flags in ("a", []), ("b", ["--remote-cache", self.server.url]):
            hotpot("build", self.project, "--out", self.scratch / out, *flags)
        self.assertEqual(self.build("--remote-cache", self.server.url).summary["cooked"], 0)

    def test_ten_thousand_assets_take_tens_of_calls(self) -> None:
        self.project = self.scratch / "many"
        self.project.mkdir()
        for number in range(10_000):
            header = bytes([0, 0, 2, *[0] * 9, 1, 0, 1, 0, 24, 0])
            (self.project / f"{number}.tga").write_bytes(header + (number * 1601).to_bytes(3, "little"))
        first = self.build("--remote-cache", self.server.url, "--no-cache")
        proxy = self.proxy()
        second = self.build("--remote-cache", proxy.url, "--no-cache")
        self.assertEqual((second.summary["cached"], second.files()), (10_000, first.files()))
        self.assertLess(len(proxy.calls), 100)

    def test_a_read_only_build_writes_nothing(self) -> None:
        proxy = self.proxy()
        self.sound(self.build("--remote-cache", proxy.url, "--remote-read-only"))
        self.assertEqual({call.method for call in proxy.calls}, {"GetCapabilities", "GetActionResult"})

    def test_the_servers_batch_limit_is_kept(self) -> None:
        small = api.ServerCapabilities(cache_capabilities={"max_batch_total_size_bytes": 500})
        proxy = self.proxy(GetCapabilities=lambda _: iter([small.SerializeToString()]))
        self.sound(self.build("--remote-cache", proxy.url))
        self.assertLessEqual(max(len(call.requests[0]) for call in proxy.made("BatchUpdateBlobs")), 500)
        self.assertEqual(self.build("--remote-cache", proxy.url).summary["cooked"], 0)

    def test_a_server_that_takes_no_results_is_sent_no_files(self) -> None:
        closed = api.ServerCapabilities(cache_capabilities={"action_cache_update_capabilities": {"update_enabled": False}})
        proxy = self.proxy(GetCapabilities=lambda _: iter([closed.SerializeToString()]))
        self.sound(self.build("--remote-cache", proxy.url), "does not let this client add")
        self.assertEqual({call.method for call in proxy.calls}, {"GetCapabilities", "GetActionResult"})

    def test_a_file_over_the_servers_limit_is_not_sent(self) -> None:
        # These bindings predate max_cas_blob_size_bytes: field 8 of the cache's capabilities, here 1 MiB.
        proxy = self.proxy(GetCapabilities=lambda _: iter([b"\x0a\x04\x40\x80\x80\x40"]))
        self.assertEqual(self.sound(self.build("--remote-cache", proxy.url)).remote["stored"], 3)
        self.assertEqual((proxy.made("Write"), self.build("--remote-cache", proxy.url).summary["cooked"]), ([], 1))

    def test_an_instance_cannot_be_named_like_part_of_a_blob(self) -> None:
        self.sound(self.build("--remote-cache", self.server.url, "--remote-instance", "game/blobs"), "`blobs`")

    def test_an_instance_that_the_server_lacks_is_one_warning(self) -> None:
        self.sound(self.build("--remote-cache", self.server.url, "--remote-instance", "main"), "main")

    def test_the_token_goes_over_tls_and_is_never_printed(self) -> None:
        key, certificate = self.scratch / "key.pem", self.scratch / "certificate.pem"
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        run("openssl", *request.split(), *extensions.split(), "-keyout", key, "-out", certificate)

        def refuse(call: Call) -> Iterator[bytes]:
            return call.fail("PERMISSION_DENIED", f"{call.headers['authorization']} may not write")

        proxy = self.proxy((key.read_bytes(), certificate.read_bytes()), UpdateActionResult=refuse)
        env = {"HOTPOT_REMOTE_TOKEN": f"{TOKEN}\n"}
        self.sound(self.build("--remote-cache", proxy.url, env=env), "certificate")
        self.assertEqual(proxy.calls, [])
        env["SSL_CERT_FILE"] = str(certificate)
        build = self.sound(self.build("--remote-cache", proxy.url, "--explain", env=env), "may not write")
        self.assertEqual({call.headers["authorization"] for call in proxy.calls}, {f"Bearer {TOKEN}"})
        self.assertNotIn(TOKEN, build.text)

    def test_the_token_goes_only_to_a_server_that_the_user_names(self) -> None:
        for trusts in False, True:
            proxy = self.proxy()
            self.manifest(f'remote-cache = "{proxy.url}"')
            trusted = f"{self.server.url},{proxy.url if trusts else ''}"
            self.sound(self.build(env={"HOTPOT_REMOTE_TOKEN": TOKEN, "HOTPOT_REMOTE_TRUST": trusted}))
            sent = {call.headers.get("authorization") for call in proxy.calls}
            self.assertEqual(sent, {f"Bearer {TOKEN}" if trusts else None})


class CacheFaults(Farm):
    def filled(self, name: str) -> Path:
        """Fills the cache, and gives the server's copy of one output."""
        build = self.build("--remote-cache", self.server.url)
        return self.server.blob_of((build.out / "desktop" / name).read_bytes())

    def test_a_server_that_is_down_or_silent(self) -> None:
        with socket.socket() as port:
            port.bind(("127.0.0.1", 0))
            url = f"grpc://127.0.0.1:{port.getsockname()[1]}"
            self.sound(self.on_farm(url), "refused")
            port.listen()
            self.sound(self.on_farm(url, "--remote-timeout", 1), "no answer in 1 s")

    def test_a_transfer_that_stalls(self) -> None:
        over = threading.Event()
        self.addCleanup(over.set)

        def stall(call: Call) -> Iterator[bytes]:
            over.wait()
            yield from ()

        proxy = self.proxy(Read=stall, Write=stall)
        self.sound(self.build("--remote-cache", proxy.url, "--remote-timeout", 2), "no answer in 2 s")
        self.filled("large.dds")
        self.sound(self.build("--remote-cache", proxy.url, "--remote-timeout", 2), "no answer in 2 s")

    def test_retries_are_bounded_and_outlast_a_hiccup(self) -> None:
        self.filled("large.dds")
        broken = self.proxy(Read=lambda call: call.fail("UNAVAILABLE", "busy"))
        self.sound(self.build("--remote-cache", broken.url), "busy")
        self.assertEqual(len(broken.made("Read")), 4)
        flaky: Proxy = self.proxy(Read=lambda call: call.forward() if flaky.made("Read")[1:] else call.fail("UNAVAILABLE"))
        self.assertEqual(self.sound(self.build("--remote-cache", flaky.url)).summary["cooked"], 0)

    def test_a_server_is_never_asked_again_sooner_than_it_says(self) -> None:
        def busy(call: Call) -> Iterator[bytes]:
            # A RetryInfo of 60 s.
            later = {"type_url": "type.googleapis.com/google.rpc.RetryInfo", "value": b"\x0a\x02\x08\x3c"}
            status = api.ExecuteResponse(status={"code": 14, "message": "busy", "details": [later]}).status
            call.context.set_trailing_metadata([("grpc-status-details-bin", status.SerializeToString())])
            return call.fail("UNAVAILABLE", "busy")

        proxy = self.proxy(GetCapabilities=busy)
        self.sound(self.build("--remote-cache", proxy.url), "busy")
        self.assertEqual(len(proxy.calls), 1)

    def test_damaged_downloads(self) -> None:
        for name in "small.dds", "large.dds":
            blob = self.filled(name)
            content = blob.read_bytes()
            blob.chmod(0o644)
            blob.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
            self.sound(self.build("--remote-cache", self.server.url), "does not match its digest")
            blob.write_bytes(content)

    def test_evicted_blobs_are_cooked_and_stored_again(self) -> None:
        blobs = [self.filled("small.dds"), self.filled("large.dds")]

        def evict(call: Call) -> Iterator[bytes]:
            for blob in blobs:
                blob.unlink(missing_ok=True)
            return call.forward()

        build = self.build("--remote-cache", self.proxy(BatchReadBlobs=evict).url)
        self.assertEqual(self.sound(build, "dropped").summary["cooked"], 2)
        self.assertEqual(self.build("--remote-cache", self.server.url).summary["cooked"], 0)

    def test_a_reply_cannot_choose_where_a_file_goes(self) -> None:
        output = bytes.fromhex("".join(self.filled("small.dds").parts[-2:]))
        name = b"../../stray"

        def rename(call: Call) -> Iterator[bytes]:
            [result] = map(api.ActionResult.FromString, call.forward())
            for file in result.output_files:
                if file.path == "products":
                    listing = self.server.blob(file.digest.hash).read_bytes()
                    # The one output, which has no name, gains a second with this name.
                    listing = listing.replace(b"\1\0" + output, bytes([2, len(name)]) + name + output + b"\1\0" + output)
                    file.digest.CopyFrom(self.server.add(listing))
                else:
                    file.path = name.decode()
            yield result.SerializeToString()

        self.sound(self.build("--remote-cache", self.proxy(GetActionResult=rename).url), "not that job's")
        self.assertEqual(list(self.scratch.rglob("stray")), [])

    def test_a_cached_failure_is_a_miss(self) -> None:
        self.filled("small.dds")

        def as_failure(call: Call) -> Iterator[bytes]:
            return (reply + api.ActionResult(exit_code=1).SerializeToString() for reply in call.forward())

        self.assertEqual(self.build("--remote-cache", self.proxy(GetActionResult=as_failure).url).summary["cached"], 0)


class Execution(Farm):
    def test_the_farm_gives_the_bytes_of_a_local_build_under_the_same_keys(self) -> None:
        models = shutil.copytree(CORPUS / "meshes/gltf", self.scratch / "models", ignore=shutil.ignore_patterns("*Draco*"))
        for self.project in self.project, CORPUS / "game", models:
            build = self.sound(self.on_farm(self.server.url))
            outputs = [event for event in build.events if event["event"] == "cooked"]
            copies = [event for event in outputs if event["outputs"] == [event["source"]]]
            self.assertEqual(build.remote["cooked"], len(outputs) - len(copies))
            self.assertLess(build.remote["actions"], build.remote["cooked"])
            self.assertEqual(self.build("--remote-cache", self.server.url).summary["cooked"], 0)

    def test_assets_are_measured_for_a_budget_on_the_farm(self) -> None:
        self.manifest('[platform.desktop]\nbudget = "100 KiB"\nover-budget = "fit"', large="")
        proxy = self.proxy()
        self.sound(self.on_farm(proxy.url))
        self.assertEqual(len(proxy.made("Execute")), 2)
        self.assertEqual(self.sound(self.on_farm(proxy.url)).summary["cooked"], 0)
        self.assertEqual(len(proxy.made("Execute")), 2)

    def test_cheap_jobs_stay_here(self) -> None:
        build = self.sound(self.build("--remote-exec", self.server.url))
        self.assertEqual(build.remote["actions"], 0)
        self.assertIn("No job is worth sending", build.messages("note")[0])
        self.assertEqual(self.on_farm(self.server.url).summary["cooked"], 0)

    def test_local_threads_keep_the_cheap_jobs_and_send_the_long_one(self) -> None:
        self.manifest("", 'format = "rgba8"\neffort = "best"')
        build = self.build("--remote-exec", self.server.url, "-j1")
        self.assertEqual((build.remote["actions"], build.files()), (1, self.build().files()))
        self.assertLessEqual(build.remote["cooked"], 1)

    def test_a_huge_texture_is_split(self) -> None:
        (self.project / "large.png").unlink()
        bands = Image.linear_gradient("L").resize((2304, 2304), Image.Resampling.NEAREST)
        bands.convert("RGBA").save(self.project / "large.tga")
        self.manifest("", 'format = "bc1"\neffort = "best"')
        build = self.sound(self.on_farm(self.server.url))
        # Two parts, and one action for the cheap jobs.
        self.assertEqual((build.remote["cooked"], build.remote["actions"]), (3, 3))

    def test_a_named_worker_and_platform_properties(self) -> None:
        hotpot("worker", "--bundle", self.scratch / "worker")
        self.manifest('remote-property = ["OSFamily=linux"]\nremote-action-timeout = 77')
        proxy = self.proxy()
        self.assertEqual(self.sound(self.on_farm(proxy.url, "--remote-worker", self.scratch / "worker")).remote["cooked"], 3)
        digest = api.ExecuteRequest.FromString(proxy.made("Execute")[0].requests[0]).action_digest
        action = api.Action.FromString(self.server.blob(digest.hash).read_bytes())
        self.assertEqual([(pair.name, pair.value) for pair in action.platform.properties], [("OSFamily", "linux")])
        self.assertEqual((action.timeout.seconds, action.do_not_cache), (77, True))

    def test_a_bad_asset_fails_as_it_does_here_and_is_not_cached(self) -> None:
        (self.project / "bad.png").write_bytes(b"\x89PNG\r\n\x1a\nbroken")
        errors = self.build(code=1).messages("error")
        for stored in 4, 0:
            build = self.build("--remote-exec", self.server.url, "-j0", code=1)
            self.assertEqual((build.messages("error"), build.warnings, build.remote["stored"]), (errors, [], stored))


class FarmFaults(Farm):
    def hanging_farm(self) -> tuple[Proxy, threading.Event]:
        """A farm that takes actions and never ends them, and the sign that it has taken one."""
        taken, over = threading.Event(), threading.Event()
        self.addCleanup(over.set)

        def hang(call: Call) -> Iterator[bytes]:
            yield operations.Operation(name="endless").SerializeToString()
            over.wait(0.5)
            taken.set()
            over.wait()

        return self.proxy(Execute=hang, CancelOperation=lambda _: iter([b""])), taken

    def assert_cancelled(self, proxy: Proxy) -> None:
        names = [operations.CancelOperationRequest.FromString(call.requests[0]).name for call in proxy.made("CancelOperation")]
        self.assertEqual(names, ["endless"])

    def test_a_server_that_is_killed_in_mid_build(self) -> None:
        def die(call: Call) -> Iterator[bytes]:
            yield operations.Operation(name="doomed").SerializeToString()
            self.server.stop()
            proxy.stop()

        proxy = self.proxy(Execute=die)
        self.assertEqual(self.sound(self.on_farm(proxy.url), "cooking here").remote["cooked"], 0)

    def test_a_failed_worker_and_a_failed_farm(self) -> None:
        crashed = self.proxy(Execute=lambda _: finished(result={"exit_code": 9, "stderr_raw": b"no memory\n"}))
        self.sound(self.on_farm(crashed.url, "--no-cache"), "code 9: no memory")
        broken = self.proxy(Execute=lambda _: finished(result={}, status={"code": 13, "message": "disk full"}))
        self.sound(self.on_farm(broken.url, "--no-cache"), "disk full")
        self.assertEqual(len(broken.made("Execute")), 4)

    def test_an_input_that_is_evicted_before_its_action_runs_is_sent_again(self) -> None:
        def evict(call: Call) -> Iterator[bytes]:
            if len(proxy.made("Execute")) == 1:
                self.server.blob_of((self.project / "small.png").read_bytes()).unlink()
            return call.forward()

        proxy = self.proxy(Execute=evict)
        self.assertEqual(self.sound(self.on_farm(proxy.url)).remote["cooked"], 3)
        self.assertEqual(len(proxy.made("Execute")), 2)

    def test_an_operation_that_lacked_an_input_is_started_anew(self) -> None:
        def lack(call: Call) -> Iterator[bytes]:
            yield operations.Operation(name="lacking").SerializeToString()
            yield from call.fail("FAILED_PRECONDITION")

        proxy: Proxy = self.proxy(
            Execute=lambda call: call.forward() if proxy.made("Execute")[1:] else lack(call), WaitExecution=lack
        )
        self.assertEqual(self.sound(self.on_farm(proxy.url)).remote["cooked"], 3)

    def test_a_farm_that_lacks_sha_256_is_sent_no_actions(self) -> None:
        farm = api.ServerCapabilities(execution_capabilities={"exec_enabled": True, "digest_function": "SHA1"})
        proxy = self.proxy(GetCapabilities=lambda _: iter([farm.SerializeToString()]))
        self.sound(self.on_farm(proxy.url), "does not run actions")

    def test_a_broken_stream_is_rejoined(self) -> None:
        replies: list[bytes] = []

        def cut(call: Call) -> Iterator[bytes]:
            replies.extend(call.forward())
            yield operations.Operation(name="cut").SerializeToString()

        proxy = self.proxy(Execute=cut, WaitExecution=lambda _: iter(replies))
        self.assertEqual(self.sound(self.on_farm(proxy.url)).remote["cooked"], 3)
        self.assertEqual((len(proxy.made("Execute")), len(proxy.made("WaitExecution"))), (1, 1))

    def test_an_action_past_its_time_is_cancelled(self) -> None:
        proxy, _ = self.hanging_farm()
        self.sound(self.on_farm(proxy.url, "--remote-action-timeout", 1), "did not finish in 1 s")
        self.assert_cancelled(proxy)

    def test_idle_local_threads_take_back_an_overdue_action(self) -> None:
        self.manifest("", 'format = "rgba8"\neffort = "best"')
        proxy, _ = self.hanging_farm()
        self.sound(self.build("--remote-exec", proxy.url, "-j1"), "overdue")
        self.assert_cancelled(proxy)

    def test_ctrl_c_cancels_actions(self) -> None:
        proxy, taken = self.hanging_farm()
        with subprocess.Popen([HOTPOT, "build", self.project, "--remote-exec", proxy.url, "-j0"]) as build:
            self.addCleanup(build.kill)
            self.assertTrue(taken.wait(60))
            build.send_signal(signal.SIGINT)
            self.assertEqual(build.wait(10), 130)
        self.assert_cancelled(proxy)


if __name__ == "__main__":
    unittest.main()
