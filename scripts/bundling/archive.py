"""The zip that a designer unpacks into a project."""

import hashlib
import zipfile
from pathlib import Path

from preparation.common import ROOT
from preparation.python_env import declared

from .targets import Target

ADDON = Path("addons", "forbocai")


def write(target: Target, runtime: Path, folder: Path) -> Path:
    """Write the addon, the manual and `runtime` to a zip in `folder`, with its hash beside it."""
    kind = "-vulkan" * any(runtime.glob("core/packages/llama_cpp/lib/*ggml-vulkan.*"))
    kind += "-economy" * (runtime / "economy").is_dir()
    archive = folder / f"forbocai-{declared()['version']}-{target.name}{kind}.zip"
    trees = {ADDON: ROOT / ADDON, ADDON / "docs": ROOT / "docs"}
    trees[ADDON / "runtime" / target.name] = runtime
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        packed.writestr(f"{ADDON.as_posix()}/runtime/.gdignore", "")
        packed.writestr(f"{ADDON.as_posix()}/runtime/.gitignore", "*\n")
        for place, tree in trees.items():
            for file in sorted(tree.rglob("*")):
                inside = file.relative_to(tree)
                if file.is_file() and inside.parts[0] != "runtime":
                    packed.write(file, place / inside)
    digest = hashlib.sha256(archive.read_bytes()).hexdigest()
    Path(f"{archive}.sha256").write_text(f"{digest}  {archive.name}\n", encoding="utf-8")
    return archive
