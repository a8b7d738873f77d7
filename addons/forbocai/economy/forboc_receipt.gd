class_name ForbocReceipt
extends ForbocEconomyResult
## A spend that Solana has taken.

## The [member ForbocQuote.id].
var quote := ""
## The [member ForbocQuote.kind].
var kind := ""
## Names the transaction, as in a block explorer.
var signature := ""
## The $FAI that was paid.
var fai := ""
## The address of the asset, if the spend has one. Keep it after a mint.
var asset := ""
## The Cloud Brain credits that the game gained.
var credits := 0
## Whether an earlier call had finished this spend. It was paid once.
var repeated := false
