"""A random bot that leaves a match unfinished, and counts its moves in the file `requests`.

If the file `interrupt` exists, it sends Ctrl-C to the match that runs it, some games in.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path

with open("requests", "ab", buffering=0) as requests:
    for number, request in enumerate(map(json.loads, sys.stdin)):
        if request["type"] == "hello":
            print('{"name":"sample"}', flush=True)
            continue
        requests.write(b".")
        if number == 300 and Path("interrupt").exists():
            Path("interrupt").unlink()
            os.kill(os.getppid(), signal.SIGINT)
            time.sleep(0.2)
        legal = request["legal"]
        print(json.dumps({"move": legal[request["seed"] % len(legal)]}), flush=True)
