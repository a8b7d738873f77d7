"""Play many plans at once: in processes here, or on a Ray cluster."""

import os
import sys
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from ..protocol.errors import ForbocError
from ..tooling.godot import find_godot
from .body import Site
from .playing import Played, play
from .results import Plan, Run

# What Godot has imported is shipped, so that no worker has to import it again.
_NOT_SHIPPED = [".tools", "/.godot/editor", "/.godot/shader_cache", "/addons/forbocai/runtime"]
_NOT_SHIPPED += ["/.*_cache", "/dist"]
_RETRIES = 3


def here(
    plans: Sequence[Plan], site: Site, jobs: int, *, screenshots: bool
) -> Generator[tuple[int, Played], None, None]:
    """Yield each plan's place and result, as it ends. Each has a Godot process of its own."""
    with ThreadPoolExecutor(jobs) as pool:
        places = {
            pool.submit(play, plan, site, screenshots=screenshots): index
            for index, plan in enumerate(plans)
        }
        try:
            for future in as_completed(places):
                yield places[future], future.result()
        except BaseException:
            site.stop.set()
            pool.shutdown(cancel_futures=True)
            raise


def on_ray(
    plans: Sequence[Plan], site: Site, address: str, *, screenshots: bool
) -> Generator[tuple[int, Played], None, None]:
    """Do as `here` does. Ray plays again what a lost node was playing, and gives one result."""
    try:
        import ray
    except ImportError:
        remedy = "Install this package with its `ray` extra."
        raise ForbocError("ray_missing", "Ray is not installed.", remedy) from None
    shipment = {"working_dir": str(site.project.absolute()), "excludes": _NOT_SHIPPED}
    # A project's .gitignore names what Godot has imported.
    os.environ["RAY_RUNTIME_ENV_IGNORE_GITIGNORE"] = "1"
    try:
        ray.init(address, runtime_env=shipment, log_to_driver=False, logging_level="ERROR")
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        cause = f"Ray at {address} cannot take the project: {str(error).strip()[:400]}"
        raise ForbocError("ray_unavailable", cause, "Check the address and the cluster.") from None
    try:
        task = ray.remote(num_cpus=1, max_retries=_RETRIES)(_on_worker)
        places = {task.remote(plan, screenshots): index for index, plan in enumerate(plans)}
        while places:
            (ready,), _ = ray.wait(list(places))
            index = places.pop(ready)
            try:
                yield index, ray.get(ready)
            except ray.exceptions.RayError as error:
                yield index, _failed(plans[index], "ray_failed", str(error)[-2000:])
    finally:
        ray.shutdown()


def _on_worker(plan: Plan, screenshots: bool) -> Played:
    try:
        site = Site(find_godot()[0], Path.cwd(), {"FORBOCAI_PYTHON": sys.executable})
        return play(plan, site, screenshots=screenshots)
    except ForbocError as error:
        return _failed(plan, error.code, error.message)


def _failed(plan: Plan, code: str, message: str) -> Played:
    return Run(plan=plan, outcome="failed", error=code, error_message=message), {}
