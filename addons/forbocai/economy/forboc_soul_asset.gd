class_name ForbocSoulAsset
extends ForbocEconomyResult
## A Soul's asset as Solana has it.

## The asset's address.
var address := ""
## The address that owns it.
var owner := ""
## The character's name. A stranger may have written it.
var name := ""
## Where the Soul is on IPFS.
var cid := ""
## The SHA-256 of the Soul's memories.
var memory_hash := ""
## Whether it cannot be moved, as while it is listed.
var frozen := false
## Its exact price in $FAI, or "" if it is not for sale.
var price := ""
## What a buyer or an owner should know, in English.
var warnings := PackedStringArray()
