import asyncio
import random
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from kubo import TOKEN

from forbocai_py import Agent, ForbocError, Ipfs, SoulPolicy, inspect_soul
from forbocai_py.soul import blocks

CHUNK = blocks.CHUNK_BYTES
CID = blocks.name(blocks.split(b"{}")[0])


def added(kubo, path, *options):
    return kubo.run("add", "-Q", *options, path).decode().strip()


@pytest.mark.parametrize("size", [0, 1, CHUNK, CHUNK + 1, 3 * CHUNK, blocks.LINKS * CHUNK + 1])
def test_our_cid_is_kubos(kubo, tmp_path, size):
    (tmp_path / "file").write_bytes(content := random.Random(size).randbytes(size))
    theirs = added(kubo, tmp_path / "file", "-n", "--cid-version=1", "--raw-leaves=false")
    assert blocks.name(blocks.split(content)[0]) == theirs
    assert blocks.from_car(blocks.car(content)) == content


def test_a_soul_is_pinned_and_comes_back_by_node_and_by_gateway(kubo, wren):
    for number in range(80):
        wren.memory.store(f"I counted {number} crows")
    node = Ipfs(api=kubo.api, token=TOKEN)
    cid = wren.publish_soul(node, conversations=True, sign=True)
    assert cid.startswith("bafy") and cid.encode() in kubo.run("pin", "ls", "--type=recursive")
    assert len(kubo.run("cat", cid)) > CHUNK
    for ipfs in (node, Ipfs(gateway=f"{kubo.gateway}/ipfs/")):
        twin = Agent.from_soul(f"ipfs://{cid}", policy=SoulPolicy(ipfs=ipfs))
        assert (len(twin.memory), twin.soul_report.signature) == (84, "valid")


@pytest.mark.parametrize("options", [[], ["--cid-version=1"], ["--trickle", "-s", "size-900"]])
def test_other_layouts_are_read_also_from_an_event_loop(kubo, wren, tmp_path, options):
    wren.export_soul(tmp_path / "soul")
    cid = added(kubo, tmp_path / "soul", *options)

    async def look():
        return inspect_soul(cid, SoulPolicy(ipfs=Ipfs(gateway=kubo.gateway)))

    assert asyncio.run(look()).display_name == "Wren"


def test_with_no_node_it_is_kept_here_in_a_car_file_that_kubo_takes(kubo, wren, tmp_path):
    cid = wren.publish_soul()
    assert Agent.from_soul(cid, policy={"accept_state": ["*"]}).get_state() == wren.get_state()
    (car,) = tmp_path.glob("data/souls/*.car")
    assert cid.encode() in kubo.run("dag", "import", car)
    (tmp_path / "back.car").write_bytes(kubo.run("dag", "export", cid))
    assert inspect_soul(tmp_path / "back.car").memories == 3
    car.write_bytes(car.read_bytes().replace(b"Wren", b"Rook"))
    with pytest.raises(ForbocError, match="cid_mismatch"):
        inspect_soul(cid)
    car.write_bytes(car.read_bytes()[:30])
    with pytest.raises(ForbocError, match="cut short"):
        inspect_soul(car)


def test_a_wrong_token_a_missing_soul_and_a_folder_are_named(kubo, wren, tmp_path):
    with pytest.raises(ForbocError, match="node answered 403"):
        wren.publish_soul(Ipfs(api=kubo.api, token="wrong"))
    policy = SoulPolicy(ipfs=Ipfs(gateway=kubo.gateway))
    with pytest.raises(ForbocError, match="gateway answered 404"):
        inspect_soul(CID, policy)
    (tmp_path / "folder").mkdir()
    with pytest.raises(ForbocError, match="is a folder"):
        inspect_soul(added(kubo, tmp_path / "folder", "-r"), policy)


@contextmanager
def answering(start, rest=b"", pause=0.02):
    """Serve `start`, and then `rest` over and over. Yields the address, and the headers sent."""
    over, seen = threading.Event(), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers)
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            with suppress(OSError):
                self.wfile.write(start)
                while rest is not None and not over.wait(pause):
                    self.wfile.write(rest)

        do_POST = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            over.set()
            server.shutdown()


OK = b"HTTP/1.0 200 OK\r\n\r\n"


@pytest.mark.parametrize(
    ("start", "rest", "said"),
    [
        (OK + b'{"id": "other"}', None, "cid_mismatch"),
        (b"", b"", "in time"),
        (b"HTTP/1.0 200 OK\r\nSlow: ", b"a", "in time"),
        (OK, b"a", "in time"),
        (OK, b"a" * 1_000_000, "more than a block"),
        (b"nonsense\r\n\r\n", None, "could not be reached"),
    ],
    ids=["lies", "hangs", "drips headers", "drips", "floods", "babbles"],
)
def test_a_bad_gateway_is_given_up_on_and_never_sees_the_token(wren, start, rest, said):
    timeout = 0.4 if said == "in time" else 60
    with answering(start, rest) as (url, seen), pytest.raises(ForbocError, match=said):
        wren.import_soul(CID, SoulPolicy(ipfs=Ipfs(gateway=url, token=TOKEN, timeout=timeout)))
    assert (len(wren.memory), [each for each in seen if "Authorization" in each]) == (4, [])


def test_a_node_that_lies_is_caught_and_the_gateway_is_tried_next(kubo, wren):
    cid = wren.publish_soul(Ipfs(api=kubo.api, token=TOKEN))
    with answering(OK + b'{"Hash": "bafyother"}', None) as (url, _):
        with pytest.raises(ForbocError, match="cid_mismatch"):
            wren.publish_soul(Ipfs(api=url))
        assert inspect_soul(cid, SoulPolicy(ipfs=Ipfs(api=url, gateway=kubo.gateway))).id == "wren"
