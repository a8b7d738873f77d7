"""Runs on a Ray cluster, and replays in a window."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ghosting import GODOT, ROOMS

from forbocai_py import ForbocError
from forbocai_py.ghost import GhostAgent, playing, processes
from forbocai_py.ghost.body import Site

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="They need bubblewrap and Xvfb.")


def test_no_run_is_lost_or_doubled_when_a_ray_node_is_killed(levels, tmp_path):
    scene, seeds = levels.scene(ROOMS.format("I")), range(1, 9)
    options = {"project": levels.folder, "godot": GODOT, "player": "Hero", "screenshots": False}
    here = GhostAgent.batch([scene], seeds, **options)
    command = [sys.executable, "-m", "forbocai_py", "ghost", "batch", scene, "--seeds", "1-8"]
    command += ["--player", "Hero", "--project", levels.folder, "--no-screenshots"]
    sandbox = ["bwrap", "--dev-bind", "/", "/", "--proc", "/proc", "--die-with-parent"]
    sandbox += ["--unshare-net", "--unshare-pid", "--new-session", sys.executable]
    # The paths of Ray's sockets must be short.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file, the head asks cloud providers which of them it runs on.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = os.environ | {
            "HOME": home,
            "GODOT": GODOT,
            "PYTHONUNBUFFERED": "1",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_memory_monitor_refresh_ms": "0",
        }
        cluster = [Path(__file__).with_name("cluster.py"), home]
        done = subprocess.run(
            [*sandbox, *cluster, *command, "--json", tmp_path / "ray.json"],
            env=environment,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
    assert (done.returncode, "during its game 2" in done.stdout) == (0, True), done.stderr
    assert done.stderr.count("/8] ") == 8
    there = json.loads((tmp_path / "ray.json").read_bytes())["runs"]
    assert [(run["plan"]["seed"], run["digest"], len(run["deadEnds"])) for run in there] == [
        (run.plan.seed, run.digest, 1) for run in here.runs
    ]


def test_a_replay_needs_a_screen_and_a_finding(levels, monkeypatch):
    run = levels.play(ROOMS.format("#"))
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    for number, code in [(1, "no_display"), (2, "invalid_input")]:
        with pytest.raises(ForbocError, match=code):
            GhostAgent.replay(run, number, project=levels.folder, godot=GODOT)


def test_a_replay_stays_open_at_the_finding(levels, tmp_path, monkeypatch):
    run = levels.play(ROOMS.format("#"))
    godot, log = tmp_path / "godot", tmp_path / "log"
    log.touch()
    godot.write_text(f'#!/bin/sh\nexec "{GODOT}" "$@" > "{log}"\n')
    godot.chmod(0o755)
    site = Site(str(godot), levels.folder)
    with processes.hidden_screen() as display, ThreadPoolExecutor() as pool:
        monkeypatch.setenv("DISPLAY", display)
        watched = pool.submit(playing.watch, run, run.findings[0], site)
        while "reached the finding" not in log.read_text() and not watched.done():
            time.sleep(0.1)
        site.stop.set()
        assert watched.exception().code == "cancelled"
    assert "reached the finding" in log.read_text()
