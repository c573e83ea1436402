"""Runs a command in a network of its own that has only loopback: loopback.py COMMAND...

By default Ray asks cloud providers' metadata addresses where it runs, and listens on the machine's
outward address. The settings here stop both, and the network makes sure of it. Where a machine
allows no such network, the tests skip Ray and say so.
"""

import fcntl
import os
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

UNAVAILABLE = "Ray was not started: this machine gives no loopback-only network (unshare --net)"

# From <linux/sockios.h> and <net/if.h>.
GET_FLAGS, SET_FLAGS, UP = 0x8913, 0x8914, 1
REQUEST = struct.Struct("16sH22x")


def unshare() -> list[str] | None:
    """The words that put a command into a new network, if this machine allows any."""
    for flags in (["--net"], ["--net", "--user", "--map-root-user"]):
        trial = ["unshare", *flags, sys.executable, __file__, "--inside", "true"]
        try:
            if subprocess.run(trial, capture_output=True, check=False).returncode == 0:
                return ["unshare", *flags]
        except FileNotFoundError:
            break
    return None


def interface_flags(name: str, request: int = GET_FLAGS, flags: int = 0) -> int:
    with socket.socket() as handle:
        reply = fcntl.ioctl(handle, request, REQUEST.pack(name.encode(), flags))
    return int(REQUEST.unpack(reply)[1])


def is_isolated() -> bool:
    """Whether this process runs inside `main`'s network, with its settings."""
    working = [name for _, name in socket.if_nameindex() if interface_flags(name) & UP]
    return working == ["lo"] and (Path.home() / "ray_bootstrap_config.yaml").exists()


def run_inside(command: list[str]) -> int:
    interface_flags("lo", SET_FLAGS, interface_flags("lo") | UP)
    # Ray's sockets go in here, and their paths must be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as scratch:
        Path(scratch, "ray_bootstrap_config.yaml").write_text("{}")
        os.environ.pop("RAY_ADDRESS", None)
        os.environ.update(
            HOME=scratch,
            RAY_TMPDIR=scratch,
            RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
            RAY_USAGE_STATS_ENABLED="0",
        )
        if not is_isolated():
            sys.exit(UNAVAILABLE)
        return subprocess.run(command, check=False).returncode


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["--inside"]:
        return run_inside(arguments[1:])
    words = unshare() or sys.exit(UNAVAILABLE)
    os.execvp(words[0], [*words, sys.executable, __file__, "--inside", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
