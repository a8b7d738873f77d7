"""Where Souls are published and fetched: a Kubo node, a gateway, or a folder on this machine."""

import os
from pathlib import Path
from typing import Annotated

import platformdirs
from pydantic import Field

from ..protocol import limits
from ..protocol.base import Model
from ..protocol.errors import ForbocError, file_errors
from ..protocol.files import replacing
from . import blocks
from .format import require_room

_Url = Annotated[str, Field(pattern=r"^(https?://\S+)?$")]


class Ipfs(Model):
    """A Kubo node's `api` with its `token`, and a `gateway`. With neither, a `folder` stands in.

    The folder is by default one that all of this user's games share. `timeout` is the longest wait
    for one block, in seconds. The token is by default FORBOCAI_IPFS_TOKEN.
    """

    api: _Url = ""
    gateway: _Url = ""
    token: Annotated[str, Field(repr=False, pattern=r"^[ -~]*$")] = ""
    folder: Path | None = None
    timeout: Annotated[float, Field(gt=0)] = 10

    def _add(self, content: bytes) -> str:
        cid = blocks.name(blocks.split(content)[0])
        if not self.api:
            with replacing(self._file(cid)) as file:
                file.write(blocks.car(content))
            return cid
        from . import remote

        if remote.add(self.api, self._token(), content, self.timeout) != cid:
            cause = f"The node did not store the Soul under its CID, {cid}."
            raise ForbocError("cid_mismatch", cause, "Check that it is a Kubo node.")
        return cid

    def _fetch(self, cid: bytes) -> bytes:
        file, failure = self._file(blocks.name(cid)), None
        if file.exists():
            content = blocks.from_car(read(file))
            if blocks.split(content)[0] == cid:
                return content
            cause = f"{file} does not match its CID."
            raise ForbocError("cid_mismatch", cause, "Delete it, and get it again.")
        for url, is_node in ((self.api, True), (self.gateway, False)):
            if url:
                from . import remote

                try:
                    return remote.fetch(url, self._token() if is_node else None, cid, self.timeout)
                except ForbocError as error:
                    if error.code not in ("ipfs_unavailable", "cid_mismatch"):
                        raise
                    failure = error
        raise failure or ForbocError(
            "soul_not_found",
            f"{blocks.name(cid)} is not on this machine, and no IPFS node or gateway is set.",
            "Check the CID, or set one.",
        )

    def _token(self) -> str:
        return self.token or Ipfs(token=os.environ.get("FORBOCAI_IPFS_TOKEN", "").strip()).token

    def _file(self, cid: str) -> Path:
        folder = self.folder or platformdirs.user_data_path("forbocai", False) / "souls"
        return folder / f"{cid}.car"


def read(path: Path) -> bytes:
    """Return the bytes of a Soul's file."""
    with file_errors(path):
        if not path.is_file():
            raise ForbocError("soul_not_found", f"There is no file {path}.", "Check the path.")
        # A CAR file adds a little to each block.
        require_room(size=path.stat().st_size - limits.SOUL_BYTES // 1000)
        return path.read_bytes()
