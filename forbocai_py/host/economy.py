"""ForbocEconomy's one method. It waits on the network, so it must run as `Later` work.

Nothing is kept between calls but the journal, so a core that restarts may be sent any call again.
"""

from pydantic_core import to_jsonable_python

from ..economy.economy import Economy
from ..protocol.errors import ForbocError
from .rpc import Params

_CALLS = (
    *("balance", "asset", "owners", "verify", "browse", "confirm", "submit", "resume"),
    *("quote_mint", "quote_update", "quote_credits"),
    *("quote_listing", "quote_cancel", "quote_purchase"),
)


def economy(params: Params) -> object:
    """Make an `Economy` of the `options`, and give its method `call` the `arguments`."""
    if params["call"] not in _CALLS:
        cause = f"The economy has no call '{params['call']}'."
        raise ForbocError("version_mismatch", cause, "Install the same release of addon and core.")
    with Economy(**params["options"]) as opened:
        result = getattr(opened, params["call"])(*params["arguments"])
    return to_jsonable_python(result, by_alias=False)
