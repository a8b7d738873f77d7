"""Exported games, started in a sandbox that holds nothing but the game and the C library."""

import shutil
import subprocess
from pathlib import Path

import pytest
from bundling.targets import LINUX
from exporting import Project
from preparation import godot as godots

GLIBC = ("libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1")


@pytest.fixture(scope="session")
def new_project(release, cortex, tmp_path_factory):
    def make(**options):
        program = godots.ensure()
        folder = tmp_path_factory.mktemp("shipping") / "mon jeu"
        project = Project(folder, program, godots.release_template(program))
        return project.create(release(LINUX).archive, **options)

    return make


@pytest.fixture(scope="session")
def project(new_project):
    """Tests export it, and leave it as it is."""
    return new_project()


@pytest.fixture
def own_project(project, tmp_path):
    folder = shutil.copytree(project.folder, tmp_path / "project")
    yield Project(folder, project.godot, project.template)
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def exported(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "out"
    result = project.export(folder)
    assert (result.returncode, "ERROR" in result.stdout) == (0, False), result.stdout
    return folder.rename(folder.with_name("게임 é x"))


@pytest.fixture
def copied(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / exported.name)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def sandbox(project):
    """Return the command that starts `program` read-only, with no network and no other Python."""
    loaded = subprocess.check_output(["ldd", "/bin/true"], text=True).split()
    libc = next(Path(word) for word in loaded if word.endswith("/libc.so.6"))
    shown = [*(libc.with_name(name) for name in GLIBC), Path("/lib64/ld-linux-x86-64.so.2")]
    # Debian's build of the template keeps its own libraries here.
    if (libraries := project.template.parents[1] / "root").is_dir():
        shown.append(libraries)

    def command(folder, home, program="game.x86_64", network=False, **variables):
        made = ["bwrap", "--unshare-all", "--die-with-parent", "--clearenv", "--proc", "/proc"]
        made += ["--dev", "/dev", "--tmpfs", "/tmp", "--bind", home, home, "--chdir", "/tmp"]
        made += ["--share-net"] if network else []
        for path in (*shown, folder):
            made += ["--ro-bind", path, path]
        hostile = dict.fromkeys(("PYTHONHOME", "PYTHONPATH", "LLAMA_CPP_LIB_PATH"), "/nowhere")
        for name, value in (hostile | {"LANG": "C", "HOME": home} | variables).items():
            made += ["--setenv", name, value]
        return [*made, folder / program]

    return command


@pytest.fixture
def home(tmp_path):
    (tmp_path / "Zoë").mkdir()
    return tmp_path / "Zoë"
