"""Search and filters for this app's lists, shared by their pages and the API."""

import django_filters
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from common.search import Search
from common.verdicts import Verdict


class VersionFilter(django_filters.FilterSet):
    q = Search("source", "written_by__name", "written_by__email", label=_("Search"), max_length=200)


class RunFilter(django_filters.FilterSet):
    q = Search("version__application", "started_by__name", "started_by__email", label=_("Search"), max_length=200)
    version = django_filters.NumberFilter("version__number", label=_("Version"), min_value=1, max_value=10**9)
    verdict = django_filters.ChoiceFilter(
        label=_("Verdict"),
        empty_label=_("Any"),
        choices=[
            (Verdict.PASSED.value, _("Passed")),
            (Verdict.FAILED.value, _("Failed")),
            (Verdict.NEEDS_REVIEW.value, _("Needs review")),
            (Verdict.NOT_CHECKED.value, _("Not checked")),
        ],
    )


class SwitchFilter(django_filters.FilterSet):
    q = Search(
        "reason",
        "run__version__application",
        "decided_by__name",
        "decided_by__email",
        label=_("Search"),
        max_length=200,
    )
    kind = django_filters.ChoiceFilter(
        label=_("Kind"), empty_label=_("Any"), choices=[("adoption", _("Adoption")), ("rollback", _("Rollback"))]
    )


class QuestionFilter(django_filters.FilterSet):
    q = Search("subject", "text", "answer__text", label=_("Search"), max_length=200)
    state = django_filters.ChoiceFilter(
        method="in_state",
        label=_("State"),
        empty_label=_("Any"),
        choices=[("open", _("Open")), ("answered", _("Answered"))],
    )

    def in_state(self, questions: QuerySet, name: str, state: str) -> QuerySet:
        return questions.filter(answer__isnull=state == "open")
