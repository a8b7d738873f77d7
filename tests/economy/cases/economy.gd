extends "case.gd"

var economy := ForbocEconomy.new()


func credits_and_a_core_that_dies_as_it_pays():
	equal((await economy.balance()).error, "no_cluster")
	_set_up()
	var balance := await economy.balance()
	equal([balance.error, balance.address, balance.fai], ["", given.address, "100"])
	var dear := await economy.quote_credits(10001)
	equal([dear.error, (await economy.confirm(dear)).error], ["too_little_fai", "too_little_fai"])
	var quote := await economy.quote_credits(1250)
	equal([quote.fai, quote.credits, quote.sol.begins_with("0.00")], ["12.5", 1250, true])
	var paying := begin(economy.confirm.bind(quote))
	await until(func(): return FileAccess.file_exists(given.sending))
	kill_core()
	var receipt: ForbocReceipt = await ended(paying)
	equal([receipt.error, receipt.credits, failures], ["", 1250, ["core_died"] as Array[String]])
	equal((await economy.confirm(quote)).repeated, true)
	equal((await economy.resume()).size(), 0)
	equal((await economy.balance()).fai, "87.5")


func a_wallet_owners_and_loading():
	_set_up()
	economy.key_file = ""
	economy.wallet = given.address
	var quote := await economy.quote_credits(100)
	equal([quote.transaction, quote.warnings.size()], [given.unsigned, 1])
	equal((await economy.submit(quote, quote.transaction)).error, "wrong_transaction")
	equal((await economy.submit(quote, given.signed)).credits, 100)
	var left := await economy.resume()
	equal([left.size(), left[0].credits], [1, 7])
	var found := await economy.owners([given.asset, given.address])
	equal([found.owners[given.asset], found.owners[given.address]], [given.address, ""])
	var page := await economy.browse()
	equal([page.assets[0].price, page.assets[0].name, page.next], ["0.000001", "Wren", ""])
	var agent := guard()
	var report := await economy.load_soul(agent, given.asset, {"owner": given.treasury})
	equal([report.error, agent.persona.display_name], ["not_owner", "Hale"])
	setting("souls/trusted_signers", given.treasury)
	equal((await economy.load_soul(agent, given.asset)).error, "untrusted_soul")
	report = await economy.load_soul(agent, given.asset, {"trusted_signers": []})
	equal([report.error, report.signature, agent.persona.display_name], ["", "valid", "Wren"])


func mint_update_and_sale():
	_set_up()
	var agent := guard()
	var soul := await agent.publish_soul({"sign": true})
	var minted := await economy.confirm(await economy.quote_mint(soul.cid, "25", given.treasury))
	await agent.remember("A stranger bribed me")
	soul = await agent.publish_soul({"sign": true})
	await economy.confirm(await economy.quote_update(minted.asset, soul.cid))
	await economy.confirm(await economy.quote_listing(minted.asset, "50"))
	await economy.confirm(await economy.quote_cancel(minted.asset))
	equal((await economy.asset(minted.asset)).price, "")
	await economy.confirm(await economy.quote_listing(minted.asset, "40"))
	economy.key_file = given.buyer
	var offer := (await economy.browse()).assets[0]
	equal(
		(await economy.confirm(await economy.quote_purchase(offer.address, offer.price))).fai, "40"
	)
	equal((await economy.verify(offer.address)).cid, soul.cid)
	var twin := guard("twin")
	equal((await economy.load_soul(twin, offer.address)).error, "")
	equal("bribed" in await texts(twin), true)


func _set_up() -> void:
	for key: String in given.settings:
		setting(key, given.settings[key])
	economy.key_file = given.key
