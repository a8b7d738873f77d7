"""Run a command against a two-node Ray cluster, and kill a node while it plays a level.

This is run in a sandbox that has only loopback, and that ends every process when this does.
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

ADDRESS = "127.0.0.1:6399"
RAY = Path(sys.executable).with_name("ray")


def node(*options):
    usual = ["--node-ip-address=127.0.0.1", "--num-cpus=1", "--object-store-memory=100000000"]
    command = [RAY, "start", "--block", "--disable-usage-stats", *usual, *options]
    process = psutil.Popen(command, stdout=subprocess.PIPE, text=True)
    assert any("runtime started" in line for line in process.stdout)
    return process


def games(process):
    with suppress(psutil.Error):
        return {each.pid for each in process.children(True) if "--script" in each.cmdline()}
    return set()


def main(folder, *command):
    port = ADDRESS.split(":")[1]
    head = node("--head", f"--port={port}", "--include-dashboard=false", f"--temp-dir={folder}")
    doomed = node(f"--address={ADDRESS}")
    batch = subprocess.Popen([*command, "--ray", ADDRESS])
    played = set()
    while len(played) < 2 and batch.poll() is None:
        played |= games(doomed)
        time.sleep(0.05)
    for process in [doomed, *doomed.children(True)]:
        with suppress(psutil.Error):
            process.kill()
    print(f"Killed during its game {len(played)}. The head lives: {head.is_running()}", flush=True)
    return batch.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
