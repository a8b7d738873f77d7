"""The dock's Cloud tab."""

from pathlib import Path

from ..rpc import Later, Params


def publishing(params: Params) -> Later:
    """Return the account, after publishing the `project` or making a `version` live if asked."""

    def work() -> object:
        from ...cloud.contract import Release
        from ...tooling.publishing import Publisher, gather, standing

        publisher = Publisher(params["apiUrl"], params["key"])
        before = account = publisher.account()
        notes = []
        if "project" in params:
            gathered = gather(params["godot"], Path(params["project"]))
            account = publisher.publish(Release(sets=gathered.sets, note=params["note"]))
            notes = gathered.notes(before, account)
        elif "version" in params:
            account = publisher.roll_back(params["version"])
        return account.to_dict() | {"standing": standing(account), "notes": notes}

    return Later(work)
