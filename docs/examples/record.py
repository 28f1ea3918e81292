#!/usr/bin/env python3
"""Records a history of a register in tsafe's format: record.py FILE"""

import json
import sys
import threading

history = open(sys.argv[1], "w")
lock = threading.Lock()


def record(kind: str, process: int, f: str, value: int | None) -> None:
    with lock:
        print(json.dumps({"type": kind, "process": process, "f": f, "value": value}),
              file=history, flush=True)


register: dict[str, int] = {}  # Stands for the system under test.


def client(process: int) -> None:
    for value in range(100 * process, 100 * process + 100):
        record("invoke", process, "write", value)
        register["x"] = value
        record("ok", process, "write", value)
        record("invoke", process, "read", None)
        record("ok", process, "read", register["x"])


for number in range(4):
    threading.Thread(target=client, args=[number]).start()
