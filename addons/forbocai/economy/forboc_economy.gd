class_name ForbocEconomy
extends RefCounted
## Mints, updates and trades Souls on Solana, and buys Cloud Brain credits, with $FAI.
##
## It needs the project setting [code]forboc/economy/rpc_url[/code]. No [code]quote_[/code] method
## spends: only [method confirm] and [method submit] do. Amounts are text, such as "12.5", as a
## float is not exact.
## [codeblock]
## var economy := ForbocEconomy.new()
## var quote := await economy.quote_credits(1000)
## if not quote.error and await player_agrees(quote):
##     var receipt := await economy.confirm(quote)
## [/codeblock]

const _Call := preload("../link/call.gd")
const _Hub := preload("../link/hub.gd")
const _Settings := preload("../link/settings.gd")
const _SoulFiles := preload("../link/soul_files.gd")

## The address of a wallet that pays, and signs for itself. See [method submit].
var wallet := ""
## With no [member wallet], the keypair file that pays. By default it is this user's own. It must
## be outside the project.
var key_file := ""
## What to offer for a place in a block, in millionths of a lamport for each compute unit. Below
## 0, the core's default applies.
var priority_fee := -1
## The token of a hosted IPFS node.
var ipfs_token := ""


## Returns the payer's address, $FAI and SOL.
func balance() -> ForbocBalance:
	return await _ask(ForbocBalance.new(), "balance", [])


## Returns what Solana says of a Soul's asset. The Soul itself is not fetched.
func asset(address: String) -> ForbocSoulAsset:
	return await _ask(ForbocSoulAsset.new(), "asset", [address])


## Returns who owns each asset. A hundred are read at a time.
func owners(addresses: PackedStringArray) -> ForbocOwnership:
	return await _ask(ForbocOwnership.new(), "owners", [addresses.duplicate()])


## Checks that [param owner], by default the payer, has an asset, and that its Soul fits its CID,
## its memory hash and its signature.
func verify(address: String, owner := "") -> ForbocSoulAsset:
	return await _ask(ForbocSoulAsset.new(), "verify", [address, owner])


## Does as [method verify] does, and then makes [param agent] the asset's character. It takes the
## [param options] of [method ForbocAgent.import_soul], and [code]owner[/code].
func load_soul(agent: ForbocAgent, address: String, options := {}) -> ForbocSoulReport:
	var rest := {"ipfs_token": ipfs_token}.merged(options, true)
	rest.erase("owner")
	var policy := rest.duplicate()
	policy.erase("dry_run")
	var call := await _call("verify", [address, options.get("owner", "")], policy)
	if call.error:
		return ForbocSoulReport._from(null, call.error, call.error_message)
	if not is_instance_valid(agent):
		return ForbocSoulReport._from(null, "cancelled", "The agent was freed.")
	return await agent.import_soul("ipfs://" + call.result.cid, rest)


## Returns a page of what is for sale. [param after] is the [member ForbocListings.next] of the
## page before.
func browse(after := "", limit := 20) -> ForbocListings:
	return await _ask(ForbocListings.new(), "browse", [after, limit])


## Quotes making an asset of a signed Soul, for [param price] paid to [param treasury]. An
## [param order] that you name is paid only once. With none, a CID is minted only once.
func quote_mint(cid: String, price: String, treasury: String, order := "") -> ForbocQuote:
	return await _ask(ForbocQuote.new(), "quote_mint", [cid, price, treasury, order])


## Quotes pointing an asset to a later Soul and its memory hash.
func quote_update(address: String, cid: String) -> ForbocQuote:
	return await _ask(ForbocQuote.new(), "quote_update", [address, cid])


## Quotes Cloud Brain credits for the game. An [param order] that you name is paid only once.
func quote_credits(credits: int, order := "") -> ForbocQuote:
	return await _ask(ForbocQuote.new(), "quote_credits", [credits, order])


## Quotes offering an asset for [param price]. It is frozen until it is sold or withdrawn.
func quote_listing(address: String, price: String) -> ForbocQuote:
	return await _ask(ForbocQuote.new(), "quote_listing", [address, price])


## Quotes withdrawing a listing.
func quote_cancel(address: String) -> ForbocQuote:
	return await _ask(ForbocQuote.new(), "quote_cancel", [address])


## Quotes buying a listed asset, if it still costs [param price] and its Soul is genuine.
func quote_purchase(address: String, price: String) -> ForbocQuote:
	return await _ask(ForbocQuote.new(), "quote_purchase", [address, price])


## Pays a quote. Call it only when the player has agreed. Calling it again pays nothing more. With
## a [member wallet] it signs nothing, and waits for the transaction that the wallet sends.
func confirm(quote: ForbocQuote) -> ForbocReceipt:
	return await _pay(quote, "confirm", [])


## Sends the [member ForbocQuote.transaction] as the wallet [param signed] it, in base 64.
func submit(quote: ForbocQuote, signed: String) -> ForbocReceipt:
	return await _pay(quote, "submit", [signed])


## Finishes the spends that a crash or a lost connection cut short. If that fails, the one receipt
## has the error.
func resume() -> Array[ForbocReceipt]:
	var call := await _call("resume", [])
	var receipts: Array[ForbocReceipt] = []
	if call.error:
		receipts.append(_failed(ForbocReceipt.new(), call))
	for fields: Dictionary in [] if call.error else call.result:
		receipts.append(ForbocReceipt.new())
		receipts[-1]._fill(fields)
	return receipts


func _pay(quote: ForbocQuote, method: String, more: Array) -> ForbocReceipt:
	if quote.error:
		return _failed(ForbocReceipt.new(), quote)
	return await _ask(ForbocReceipt.new(), method, [quote.id] + more)


func _ask(result: ForbocEconomyResult, method: String, arguments: Array) -> ForbocEconomyResult:
	var call := await _call(method, arguments)
	if call.error:
		return _failed(result, call)
	result._fill(call.result)
	return result


func _failed(result: ForbocEconomyResult, cause: RefCounted) -> ForbocEconomyResult:
	result.error = cause.error
	result.error_message = cause.error_message
	return result


func _call(method: String, arguments: Array, soul_options := {}) -> _Call:
	var options := {
		"rpc_url": _Settings.value("economy/rpc_url"),
		"fai_mint": _Settings.value("economy/fai_mint"),
		"api_url": _Settings.value("cloud/api_url"),
		"api_key": _Settings.value("cloud/api_key"),
		"wallet": wallet,
		"key": _Settings.openable(key_file),
		"policy": _SoulFiles.policy({"ipfs_token": ipfs_token}.merged(soul_options, true)),
	}
	if priority_fee >= 0:
		options.priority_fee = priority_fee
	var params := {"call": method, "arguments": arguments, "options": options}
	var call := _Call.new("economy", params)
	if not _Hub.current:
		call.fail("not_started", "The Forboc autoload is not running. Enable the ForbocAI plugin.")
	elif not options.rpc_url:
		call.fail("no_cluster", "No Solana cluster is chosen. Set forboc/economy/rpc_url.")
	else:
		call = _Hub.current.request("economy", params)
	await call.wait()
	return call
