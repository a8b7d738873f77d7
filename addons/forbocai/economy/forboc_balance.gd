class_name ForbocBalance
extends ForbocEconomyResult
## What the payer can spend.

## The payer's address, to which funds can be sent.
var address := ""
## As [member ForbocQuote.cluster].
var cluster := ""
## The exact amount of $FAI, such as "12.5".
var fai := ""
## The exact amount of SOL, which pays fees and rent.
var sol := ""
