"""Hand a team the folder that a download listed on its host."""

from collections.abc import Iterator

from acceptance.models import Retrieval
from acceptance.steps.retrieval import ListedFile, listed_files
from accounts.models import User
from accounts.roles import require_member
from common.errors import Refused
from common.verdicts import Verdict
from remote import downloads
from remote.jobs import outcome_of


def files(actor: User, retrieval: Retrieval) -> list[ListedFile]:
    _require_listed(actor, retrieval)
    return listed_files(outcome_of(retrieval.job, retrieval.job.steps.get()))


def content(actor: User, retrieval: Retrieval, start: int) -> Iterator[bytes]:
    _require_listed(actor, retrieval)
    if retrieval.order.live_delivery() != retrieval.delivery:
        raise Refused("no_live_delivery", "The host that has these files is no longer this order's.")
    return downloads.content(retrieval.job, start)


def _require_listed(actor: User, retrieval: Retrieval) -> None:
    require_member(actor, retrieval.order.team_id)
    if (retrieval.method, retrieval.verdict) != (Retrieval.Method.DOWNLOAD, Verdict.NEEDS_REVIEW):
        raise Refused("not_downloadable", "This retrieval has listed no folder for download.")
