"""`forbocai economy`: mint, update and trade Souls, and buy credits. Each spend asks first."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..protocol.errors import ForbocError, file_errors
from ..soul.ipfs import Ipfs
from ..soul.terms import SoulPolicy
from .output import show, show_labelled

if TYPE_CHECKING:
    from ..economy.economy import Economy
    from ..economy.terms import Quote, Receipt, SoulAsset

app = typer.Typer(no_args_is_help=True)


def _setting(variable: str, metavar: str, text: str) -> Any:
    return typer.Option(envvar=f"FORBOCAI_{variable}", metavar=metavar, help=text)


RpcUrl = Annotated[str, _setting("RPC_URL", "URL", "A Solana RPC node.")]
FaiMint = Annotated[str, _setting("FAI_MINT", "ADDRESS", "$FAI's mint, if not on mainnet.")]
_Asset = Annotated[str, typer.Argument(help="An asset's address.")]
_Cid = Annotated[str, typer.Argument(help="The CID of a signed Soul.")]
_Price = Annotated[str, typer.Option(metavar="FAI", help="An exact amount, such as 12.5.")]
_Order = Annotated[str, typer.Option(metavar="NAME", help="A name that is paid only once.")]
_Yes = Annotated[bool, typer.Option("--yes", help="Consent, without being asked.")]
_DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show the quote.")]


@app.callback()
def options(
    context: typer.Context,
    rpc_url: RpcUrl = "",
    fai_mint: FaiMint = "",
    key: Annotated[
        Path | None, _setting("KEY_FILE", "FILE", "The keypair that pays. By default, your own.")
    ] = None,
    wallet: Annotated[
        str, _setting("WALLET", "ADDRESS", "A wallet that pays, and signs for itself.")
    ] = "",
    api_url: Annotated[str, _setting("API_URL", "URL", "The game's server.")] = "",
    api_key: Annotated[str, _setting("API_KEY", "KEY", "The game's play key.")] = "",
    ipfs_api: Annotated[str, _setting("IPFS_API", "URL", "A Kubo node's API.")] = "",
    ipfs_gateway: Annotated[str, _setting("IPFS_GATEWAY", "URL", "An IPFS gateway.")] = "",
    trust: Annotated[
        list[str] | None, typer.Option(metavar="ADDRESS", help="Demand such a signer of Souls.")
    ] = None,
    priority_fee: Annotated[
        int | None, typer.Option(metavar="N", help="Micro-lamports for each compute unit.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print results as JSON.")] = False,
) -> None:
    """Mint, update and trade Souls on Solana, and buy credits with $FAI.

    These options go before the command, or in their environment variables.
    """
    ipfs = Ipfs(api=ipfs_api, gateway=ipfs_gateway)
    chain = {"rpc_url": rpc_url, "fai_mint": fai_mint, "key": key, "wallet": wallet}
    context.obj = chain | {"api_url": api_url, "api_key": api_key}
    context.obj["policy"] = SoulPolicy(trusted_signers=trust or (), ipfs=ipfs)
    if priority_fee is not None:
        context.obj["priority_fee"] = priority_fee
    context.meta["json"] = as_json


@app.command()
def balance(context: typer.Context) -> None:
    """Show the payer's address, $FAI and SOL."""
    has = _economy(context).balance()
    lines = {"Address": has.address, "Cluster": has.cluster}
    _print(context, has.to_dict(), lines | {"Holds": f"{has.fai:f} $FAI and {has.sol:f} SOL"})


@app.command("show")
def show_asset(context: typer.Context, asset: _Asset) -> None:
    """Show what the chain says of a Soul's asset."""
    _print_asset(context, _economy(context).asset(asset))


@app.command()
def verify(
    context: typer.Context,
    asset: _Asset,
    owner: Annotated[str, typer.Option(metavar="ADDRESS", help="By default, the payer.")] = "",
) -> None:
    """Check an asset's owner, CID, memory hash and signature. `soul import` takes its CID."""
    _print_asset(context, _economy(context).verify(asset, owner))


@app.command()
def owners(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="Addresses of assets, one a line, or - for stdin.")],
) -> None:
    """Print each asset with its owner, or with - if there is no such asset."""
    with file_errors(file):
        text = sys.stdin.read() if str(file) == "-" else file.read_text("utf-8-sig", "replace")
    found = _economy(context).owners(text.split())
    rows = (f"{asset} {owner or '-'}" for asset, owner in found.items())
    show(json.dumps(found) if context.meta["json"] else "\n".join(rows))


@app.command()
def browse(
    context: typer.Context,
    after: Annotated[str, typer.Option(metavar="PAGE", help="Go on from an earlier page.")] = "",
    limit: Annotated[int, typer.Option(metavar="N", help="The most to show.")] = 20,
) -> None:
    """Show what is for sale, newest first."""
    page = _economy(context).browse(after, limit)
    rows = [f"{it.address}  {it.price:f} $FAI  {' '.join(it.name.split())}" for it in page.assets]
    rows += [f"For more, add --after {page.next}"] if page.next else []
    listed = "\n".join(rows) or "Nothing is for sale."
    show(json.dumps(page.to_dict()) if context.meta["json"] else listed)


@app.command()
def mint(
    context: typer.Context,
    cid: _Cid,
    price: _Price,
    treasury: Annotated[str, typer.Option(metavar="ADDRESS", help="Who is paid.")],
    order: _Order = "",
    yes: _Yes = False,
    dry_run: _DryRun = False,
) -> None:
    """Make an asset of a Soul, paying $FAI in the same transaction."""
    _spend(context, _economy(context).quote_mint(cid, price, treasury, order), yes, dry_run)


@app.command()
def update(
    context: typer.Context, asset: _Asset, cid: _Cid, yes: _Yes = False, dry_run: _DryRun = False
) -> None:
    """Point an asset to a later Soul and its memory hash."""
    _spend(context, _economy(context).quote_update(asset, cid), yes, dry_run)


@app.command()
def credits(
    context: typer.Context,
    count: Annotated[int, typer.Argument(help="How many.")],
    order: _Order = "",
    yes: _Yes = False,
    dry_run: _DryRun = False,
) -> None:
    """Buy Cloud Brain credits for the game."""
    _spend(context, _economy(context).quote_credits(count, order), yes, dry_run)


@app.command("list")
def list_asset(
    context: typer.Context,
    asset: _Asset,
    price: _Price,
    yes: _Yes = False,
    dry_run: _DryRun = False,
) -> None:
    """Offer an asset for sale."""
    _spend(context, _economy(context).quote_listing(asset, price), yes, dry_run)


@app.command()
def cancel(
    context: typer.Context, asset: _Asset, yes: _Yes = False, dry_run: _DryRun = False
) -> None:
    """Withdraw an asset from the market."""
    _spend(context, _economy(context).quote_cancel(asset), yes, dry_run)


@app.command()
def buy(
    context: typer.Context,
    asset: _Asset,
    price: _Price,
    yes: _Yes = False,
    dry_run: _DryRun = False,
) -> None:
    """Buy a listed asset, if it still has that price."""
    _spend(context, _economy(context).quote_purchase(asset, price), yes, dry_run)


@app.command()
def submit(
    context: typer.Context,
    quote: Annotated[str, typer.Argument(help="The quote's id.")],
    signed: Annotated[str, typer.Argument(help="Its signed transaction, in base 64.")],
) -> None:
    """Send a transaction that the wallet has signed."""
    _print_receipt(context, _economy(context).submit(quote, signed))


@app.command()
def resume(context: typer.Context) -> None:
    """Finish the spends that were cut short. It never pays twice."""
    receipts = _economy(context).resume()
    for receipt in receipts:
        _print_receipt(context, receipt)
    if not receipts:
        show("Nothing was left to finish.", stderr=True)


def _economy(context: typer.Context) -> "Economy":
    from ..economy.economy import Economy

    if not context.obj["rpc_url"]:
        remedy = "Set FORBOCAI_RPC_URL, or put --rpc-url before the command."
        raise ForbocError("no_cluster", "No Solana cluster is chosen.", remedy)
    if "economy" not in context.meta:
        context.meta["economy"] = context.with_resource(Economy(**context.obj))
    opened: Economy = context.meta["economy"]
    return opened


def _spend(context: typer.Context, quote: "Quote", yes: bool, dry_run: bool) -> None:
    lines = {
        "Quote": quote.id,
        "To do": quote.summary,
        "Payer": f"{quote.payer} on {quote.cluster}",
        "Cost": f"{quote.fai:f} $FAI, and {abs(quote.sol):f} SOL "
        + ("in fees and rent" if quote.sol >= 0 else "of rent comes back to you"),
        "Warnings": " ".join(quote.warnings),
        "To sign": quote.transaction,
    }
    is_last = dry_run or bool(quote.transaction)
    _print(context, quote.to_dict(), lines, aside=not is_last)
    if quote.transaction and not dry_run:
        show(f"Have the wallet sign it, then run: submit {quote.id} SIGNED", stderr=True)
    if is_last:
        return
    if not (yes or quote.paid):
        show("Go ahead? [y/N] ", end="", stderr=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise ForbocError("no_consent", "Nothing was paid.", "Answer y, or pass --yes.")
    _print_receipt(context, _economy(context).confirm(quote))


def _print_receipt(context: typer.Context, receipt: "Receipt") -> None:
    lines = {
        "Paid": f"{receipt.fai:f} $FAI{', earlier' if receipt.repeated else ''} ({receipt.kind})",
        "Asset": receipt.asset,
        "Credits": f"{receipt.credits:,}" if receipt.credits else "",
        "Signature": receipt.signature,
    }
    _print(context, receipt.to_dict(), lines)


def _print_asset(context: typer.Context, asset: "SoulAsset") -> None:
    lines = {
        "Soul": asset.name + (" (frozen)" if asset.frozen else ""),
        "Owner": asset.owner,
        "CID": asset.cid,
        "Memories": asset.memory_hash,
        "Price": "" if asset.price is None else f"{asset.price:f} $FAI",
        "Warnings": " ".join(asset.warnings),
    }
    _print(context, asset.to_dict(), lines)


def _print(
    context: typer.Context, data: object, lines: Mapping[str, str], *, aside: bool = False
) -> None:
    if context.meta["json"] and not aside:
        show(json.dumps(data))
    else:
        show_labelled(lines, stderr=aside)
