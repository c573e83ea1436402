"""Breaks the protocol as its argument says, when it is the dealer; otherwise it keeps it."""

import json
import os
import signal
import subprocess
import sys
import time

MODE = sys.argv[1]
# The main pile's size when it does. Only the hang is to wait out a first move's allowance.
PILES = range(40) if MODE == "exit" else [40]


def misbehave() -> None:
    # A child that would outlive us, and that holds our output open.
    child = subprocess.Popen(["sleep", "300"])
    with open("pids", "a") as pids:
        print(os.getpid(), child.pid, file=pids)
    print("last words <b>\x1b[2J", file=sys.stderr, flush=True)
    if MODE == "hang":
        time.sleep(300)
    elif MODE == "exit":
        sys.exit(3)
    elif MODE == "garbage":
        os.write(1, b"\xff thinking...\n")
    elif MODE == "twice":
        os.write(1, b'{"move":"pass"}\n{"move":"flip"}\n')
    elif MODE == "illegal":
        print('{"move":"ax0a"}', flush=True)
    while MODE == "endless":
        sys.stdout.write("x" * 4096)
    while MODE == "flood":
        sys.stderr.write("noise\n" * 1000)


for number, line in enumerate(sys.stdin):
    request = json.loads(line)
    if request["type"] == "hello":
        print(json.dumps({"name": "bad", "history": MODE == "history"}), flush=True)
    elif MODE in ("history", "slow-start", "sleeper"):
        with open("requests", "a") as requests:
            requests.write(line)
        if MODE == "slow-start" and number == 1:
            time.sleep(1.5)
        if MODE == "sleeper" and number == 2:
            # As Ctrl-Z does: the match stops, and its bots do not.
            os.kill(os.getppid(), signal.SIGSTOP)
            time.sleep(1.5)
            os.kill(os.getppid(), signal.SIGCONT)
            time.sleep(0.05)
        print(json.dumps({"move": request["legal"][-1]}), flush=True)
    elif MODE == "untidy":
        sys.stderr.write("thinking " * 10_000)
        reply = {"depth": 3, "move": request["legal"][-1].upper()}
        os.write(1, f"\ufeff\r\n {json.dumps(reply)} \r\n".encode())
    elif MODE == "needs-seed":
        print(json.dumps({"move": request["legal"][request["seed"] % 1]}), flush=True)
    elif MODE == "always-pass":
        print('{"move":"pass"}', flush=True)
    elif request["position"]["turn"] == 0 and request["position"]["main"] in PILES:
        misbehave()
    else:
        print(json.dumps({"move": request["legal"][-1]}), flush=True)
