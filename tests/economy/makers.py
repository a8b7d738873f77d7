"""The npm package of Metaplex Core's makers, as the reference for its bytes."""

import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from solders.pubkey import Pubkey

from forbocai_py.economy import assets, core
from forbocai_py.economy.rpc import Account

PACKAGES = ["@metaplex-foundation/mpl-core@1.10.0", "@metaplex-foundation/umi@1.6.0"]
_ROLES = ["None", "Owner", "UpdateAuthority"]


def ask(requests):
    from bundling import conda, targets

    path = os.environ["PATH"]
    if not shutil.which("npm"):
        if (sys.platform, platform.machine()) != ("linux", "x86_64"):
            pytest.skip("Install Node.js to compare with the makers' package.")
        path = f"{conda.linux_programs('node', ['nodejs>=20'])}{os.pathsep}{path}"
    environment = os.environ | {"PATH": path}

    def install(folder):
        quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
        command = [shutil.which("npm", path=path), "install", *quiet, "--prefix", folder, *PACKAGES]
        subprocess.run(command, check=True, env=environment)

    environment["NODE_PATH"] = str(targets.cached("mpl-core", PACKAGES, install) / "node_modules")
    command = [shutil.which("node", path=path), Path(__file__).with_suffix(".cjs")]
    given = json.dumps(requests, default=str).encode()
    return json.loads(subprocess.check_output(command, input=given, env=environment))


def read(accounts):
    return ask([["read", data.hex()] for data in accounts])


def as_we_read(data):
    """Return our reading of an account, in the shape that `read` gives theirs."""
    asset = assets.decode(Pubkey.default(), Account(core.PROGRAM, 1, data))
    return {
        "owner": str(asset.owner),
        "name": asset.name,
        "uri": asset.uri,
        "updater": asset.updater and str(asset.updater),
        "attributes": [list(pair) for pair in asset.attributes.items()],
        "frozen": asset.frozen,
        "plugins": {
            str(tag): _ROLES[holder] if isinstance(holder, core.Role) else str(holder)
            for tag, holder in asset.plugins.items()
        },
    }
