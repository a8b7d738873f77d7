class_name ForbocQuote
extends ForbocEconomyResult
## A spend that has been simulated and not made. Show it to the player. It lasts about a minute.

## Names the quote in the journal of payments.
var id := ""
## "mint", "update", "credits", "listing", "cancel" or "purchase".
var kind := ""
## What would be done, and who would be paid, in English.
var summary := ""
## "mainnet", "devnet", "testnet", or a name that starts with "private".
var cluster := ""
## The address that would pay.
var payer := ""
## The exact cost in $FAI, such as "12.5".
var fai := ""
## The fees and rent in SOL. It is negative if more rent comes back.
var sol := ""
## The address of the asset, if the spend has one.
var asset := ""
## The Cloud Brain credits that it would buy.
var credits := 0
## What the player should know before agreeing, in English.
var warnings := PackedStringArray()
## For a [member ForbocEconomy.wallet], the transaction to sign, in base 64.
var transaction := ""
## Whether an earlier try has paid already. Confirming then only fetches the receipt.
var paid := false
