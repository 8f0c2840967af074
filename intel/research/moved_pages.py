"""A competitor's pages that have changed their address since they were last read."""

from intel.research.freshness import Rechecker
from intel.schema.evidence import Evidence
from intel.schema.profile import Scope, Target


def follow_moves(scope: Scope, targets: list[Target], checker: Rechecker) -> None:
    """A page at a new address starts from what the old one said, so nothing is lost if it cannot be read at first."""
    known = {target.url for target in targets}
    left = [one for one in checker.earlier.values() if one.url not in known and one.read_at]
    for target in (target for target in scope.targets if target.url not in checker.earlier):
        if old := next((one for one in left if one.kind == target.kind), None):
            left.remove(old)
            checker.earlier[target.url] = old.model_copy(update={"url": target.url, "digest": "", "checked_at": None})


def without_old_pricing(evidence: list[Evidence]) -> list[Evidence]:
    """A sitemap may go on listing the pricing page's old address. That is no gap once the new one gives plans."""
    first = next((one for one in evidence if one.kind == "pricing"), None)
    if first and first.status == "read" and first.plans:
        return [one for one in evidence if not (one.kind == "pricing" and one.gone)]
    return evidence
