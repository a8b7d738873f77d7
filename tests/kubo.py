"""A real Kubo node, offline and on loopback."""

import json
import os
import platform
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

TOKEN = "open-sesame"
LOOPBACK = "/ip4/127.0.0.1/tcp/0"


@contextmanager
def running(folder):
    """Yield its `api`, which needs TOKEN, its `gateway`, and a way to `run` its command."""
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("Kubo is tested on x86-64 Linux.")
    from bundling import conda

    program = conda.linux_programs("kubo", ["kubo>=0.40"]) / "ipfs"
    environment = os.environ | {"IPFS_PATH": str(folder), "IPFS_TELEMETRY": "off"}

    def run(*arguments):
        authorised = [program, "--api-auth", f"bearer:{TOKEN}", *arguments]
        return subprocess.check_output(authorised, env=environment)

    run("init", "--profile=test,autoconf-off")
    config = json.loads((folder / "config").read_text())
    config["Addresses"] |= {"API": LOOPBACK, "Gateway": LOOPBACK, "Swarm": []}
    access = {"tests": {"AuthSecret": f"bearer:{TOKEN}", "AllowedPaths": ["/api/v0"]}}
    config["API"]["Authorizations"] = access
    assert not config["Bootstrap"] and not config["Discovery"]["MDNS"]["Enabled"]
    (folder / "config").write_text(json.dumps(config))
    command = [program, "daemon", "--offline"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as daemon:
        try:
            assert any("Daemon is ready" in line for line in daemon.stdout)
            port = (folder / "api").read_text().strip().rpartition("/")[2]
            gateway = (folder / "gateway").read_text().strip()
            yield SimpleNamespace(api=f"http://127.0.0.1:{port}", gateway=gateway, run=run)
        finally:
            daemon.kill()
