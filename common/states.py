"""The words for verdicts and states, each with its tone."""

from django.utils.translation import gettext_noop as _

_WORDS = {
    "good": (
        *(_("Passed"), _("Confirmed"), _("Delivered"), _("Accepted"), _("Adopted"), _("Reference"), _("Issued")),
        *(_("Available"), _("Checked"), _("Granted")),
    ),
    "bad": (_("Failed"), _("Rejected"), _("Interrupted"), _("Declined"), _("Quarantined")),
    "warn": (_("Needs review"), _("Not checked"), _("Signalled"), _("Stale"), _("Reclaiming"), _("Simulated")),
    "busy": (_("Running"), _("Queued"), _("Preparing"), _("Reserved"), _("Rented"), _("Requested")),
    "idle": (
        *(_("Waiting"), _("Unpaid"), _("Ended"), _("Cancelled"), _("Finished"), _("Not started"), _("In progress")),
        *(_("Not run"), _("Not planned"), _("Former reference"), _("Reviewed"), _("Handed over"), _("Draft")),
    ),
}
TONE_OF = {words: tone for tone, group in _WORDS.items() for words in group}
# Pages say these for values whose released names are jargon.
IN_PLAIN_WORDS = {"signalled": _("Awaiting confirmation")}
