"""What Export puts in a game, and what it says when it cannot."""

import json
import shutil
import zipfile
from contextlib import closing

import pytest
from bundling import runtime
from bundling.targets import LINUX
from economy.cluster import Cluster
from exporting import Play
from kubo import TOKEN
from serving import publish
from solders.keypair import Keypair

from forbocai_py import Agent, Ipfs, Law
from forbocai_py.soul.signing import make_key


def test_a_release_holds_the_runtime_models_and_licences_and_no_editor_code(exported):
    shipped = exported / "forboc" / LINUX.name
    assert sorted(path.name for path in shipped.iterdir()) == ["core", "models"]
    assert len(list(shipped.glob("models/*.gguf"))) == 2
    assert "Apache-2.0" in (shipped / "models/smollm2-135m.txt").read_text()
    names = {
        path.stem
        for level in ("*", "forbocai_py/**/*")
        for path in shipped.glob(f"core/packages/{level}")
    }
    assert {"numpy", "turn"} <= names
    assert not [path for name in ("cloud", "economy") for path in shipped.rglob(name)]
    assert not names & {"studio", "cards", "cli", "server", "httpx2", "PIL", "solders", "fastapi"}
    packed = (exported / "game.pck").read_bytes()
    assert b"link/hub.gdc" in packed
    left_out = (b"editor/core.gdc", b"debug/feed.gdc", b"ghost/runner.gdc", b"docs/")
    assert not any(name in packed for name in left_out)


def test_a_debug_export_keeps_the_feed_and_a_later_one_drops_the_old_model(own_project):
    folder = own_project.folder / "builds"
    assert own_project.export("builds", mode="debug").returncode == 0
    assert b"debug/feed.gdc" in (folder / "game.pck").read_bytes()
    own_project.configure('model.linux=""')
    assert own_project.export("builds").returncode == 0
    assert [file.name[:10] for file in folder.rglob("models/*.gguf")] == ["all-minilm"]
    assert (folder / "forboc/.gdignore").exists()


def test_a_model_file_of_the_project_s_own_is_shipped(own_project, sandbox, home, tmp_path):
    (own_project.folder / "lines.txt").write_text("Halt!")
    own_project.configure('model="res://lines.txt"\nruntime/host="in_process"')
    assert own_project.export(tmp_path / "out", download=True).returncode == 0
    found = Play(sandbox(tmp_path / "out", home), home, "Hello").result()
    assert (found["replies"][0][1], found["child"]) == ("Halt!", False)


def test_a_starting_soul_ships_a_key_does_not_and_ipfs_is_reached(
    own_project, sandbox, home, kubo, tmp_path
):
    folder, agent = own_project.folder, Agent.create()
    agent.memory.store("My name was Odo")
    agent.export_soul(folder / "start.soul")
    scene = (folder / "main.tscn").read_text()
    (folder / "main.tscn").write_text(
        scene.replace("sample_l", 'starting_soul = "res://start.soul"\nsample_l')
    )
    make_key(key := tmp_path / "key.json")
    shutil.copy(key, folder / "studio.json")
    (folder / "level.json").write_text(level := json.dumps(list(range(64))))
    agent.memory.store("My name is Jory")
    cid = agent.publish_soul(Ipfs(api=kubo.api, token=TOKEN), sign=key)
    own_project.configure(f'model=""\nsouls/ipfs_gateway="{kubo.gateway}"')
    assert "studio.json is a private key" in own_project.export(tmp_path / "out").stdout
    packed = (tmp_path / "out/game.pck").read_bytes()
    assert (key.read_bytes() in packed, level.encode() in packed) == (False, True)
    found = Play(sandbox(tmp_path / "out", home, network=True), home, f"SOUL {cid}").result()
    assert found["replies"] == [["valid", 1, ""]]
    assert sorted(found["memories"]) == ["My name is Jory", "My name was Odo"]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("runtime", "There is no runtime for linux-x86_64. In the Runtimes tab"),
        ("file", "standard.zip. In the Runtimes tab"),
        ("protocol", "speaks protocol 1, and this addon"),
        ("model", "The model acme/absent is not downloaded. Download it in the Models tab"),
        ("larger", "The model acme/large is not downloaded. Download it in the Models tab"),
        ("name", "There is no model named 'smollm3'"),
    ],
)
def test_what_is_missing_fails_the_export_with_a_remedy(own_project, tmp_path, fault, said):
    core = own_project.folder / "addons/forbocai/runtime" / LINUX.name / "core"
    manifest = json.loads((core / "manifest.json").read_text()) | {"protocol": 1}
    {
        "runtime": lambda: shutil.rmtree(core),
        "file": (core / "standard.zip").unlink,
        "protocol": lambda: (core / "manifest.json").write_text(json.dumps(manifest)),
        "model": lambda: own_project.configure('model="acme/absent"'),
        "larger": lambda: own_project.configure('larger_model="acme/large"'),
        "name": lambda: own_project.configure('model="smollm3"'),
    }[fault]()
    result = own_project.export(tmp_path / "out")
    assert (result.returncode, said in result.stdout) == (1, True), result.stdout


def test_a_web_export_warns_and_its_agents_give_fallback_lines(project, home, tmp_path):
    """With no web template here, the web export's pack is played by the Linux one."""
    result = project.export(tmp_path, system="web", mode="pack")
    assert (result.returncode, "does not run on this platform" in result.stdout) == (0, True)
    game = shutil.copy(project.template, tmp_path / "game.x86_64")
    found = Play([game], home, "Hello", "Open the gate").result()
    assert [reply[1:3] for reply in found["replies"]] == [
        ["Hmm.", "unsupported_platform"],
        ["Not now.", "unsupported_platform"],
    ]


def test_a_macos_export_puts_the_runtime_in_resources(own_project, tmp_path):
    """The template is a shell, and the Linux runtime stands in for the Mac's."""
    runtimes = own_project.folder / "addons/forbocai/runtime"
    shutil.copytree(runtimes / LINUX.name / "core", runtimes / "macos-arm64/core")
    with zipfile.ZipFile(tmp_path / "macos.zip", "w") as template:
        template.writestr("macos_template.app/Contents/MacOS/godot_macos_release.universal", "x")
    unsigned = "codesign/codesign=0"
    result = own_project.export(
        tmp_path, system="darwin", template=tmp_path / "macos.zip", options=unsigned
    )
    assert result.returncode == 0, result.stdout
    shipped = tmp_path / "game.app/Contents/Resources/forboc/macos-arm64"
    listed = json.loads((shipped / "core/manifest.json").read_text())["files"]
    assert all((shipped / file).is_file() for file in listed if file.startswith("core/"))
    assert len(list(shipped.glob("models/*.gguf"))) == 2
    assert not list(shipped.rglob("Info.plist"))


def test_a_game_with_a_cloud_brain_reaches_it_and_a_publish_key_fails_the_export(
    own_project, sandbox, home, brain, tmp_path
):
    game = brain.add_game()
    publish(game, [Law(action="MOVE", line="Patched.", exact=True)])
    own_project.configure(f'model=""\ncloud/api_url="{game.url}"\ncloud/api_key="{game.play}"')
    assert own_project.export(tmp_path / "out").returncode == 0
    parts = {part.name for part in tmp_path.glob("out/forboc/*/*")}
    assert parts == {"core", "network", "cloud", "models"}
    for host in ("child_process", "in_process"):
        settings = {"runtime/host": host, "cloud/timeout_ms": 30_000}
        found = Play(sandbox(tmp_path / "out", home, network=True), home, "Hi", **settings).result()
        assert (found["replies"][0][:2], found["failures"]) == (["MOVE", "Patched."], [])
    own_project.configure(f'cloud/api_key.editor="{game.publish}"')
    refused = own_project.export(tmp_path / "out")
    assert (refused.returncode != 0, "hold a publish key" in refused.stdout) == (True, True)


def test_the_economy_ships_only_from_its_own_runtime(own_project, sandbox, home, tmp_path):
    with closing(Cluster(None)) as cluster:
        fai, wallet = cluster.new_token(), Keypair().pubkey()
        cluster.give(fai, wallet, 7 * 10**fai.decimals)
        own_project.configure(
            f'model=""\neconomy/rpc_url="{cluster.url}"\neconomy/fai_mint="{fai.mint}"'
        )
        refused = own_project.export(tmp_path / "out")
        assert (refused.returncode != 0, "x86_64-economy.zip" in refused.stdout) == (True, True)
        folder = own_project.folder / "addons/forbocai/runtime" / LINUX.name
        runtime.build(LINUX, folder, own_project.godot, economy=True)
        assert own_project.export(tmp_path / "out").returncode == 0
        assert list(tmp_path.glob("out/forboc/*/economy/licences/solders-*/about.txt"))
        command = sandbox(tmp_path / "out", home, network=True)
        for host in ("child_process", "in_process"):
            found = Play(command, home, f"BALANCE {wallet}", **{"runtime/host": host}).result()
            assert found["replies"] == [["7", ""]]
