"""Where an environment's handover stands."""

from collections.abc import Iterable
from functools import cached_property

from acceptance.models import LaunchNote, ManifestVersion
from acceptance.status.standing import Standing
from accounts.models import User
from common.errors import Refused
from common.text import counted


class LaunchReview:
    """The review of one version's launch procedure."""

    def __init__(self, version: ManifestVersion, notes: Iterable[LaunchNote] | None = None) -> None:
        """`notes` are all those of its environment, where they have been read."""
        self.version = version
        if notes is None:
            notes = LaunchNote.objects.filter(version__environment_id=version.environment_id)
            notes = notes.select_related("written_by", "version")
        self._all_notes = list(notes)
        self.notes = [note for note in self._all_notes if note.version_id == version.pk]

    @cached_property
    def open_questions(self) -> list[LaunchNote]:
        """Those on any version of the environment: writing a new version answers nothing."""
        answered = {note.question_id for note in self._all_notes}
        return [note for note in self._all_notes if note.kind == LaunchNote.Kind.QUESTION and note.pk not in answered]

    @cached_property
    def authors(self) -> set[User]:
        """Whoever saved this version, and whoever first wrote its procedure."""
        versions = self.version.environment.versions.select_related("written_by").order_by("number")
        first = next(one for one in versions if one.manifest.launch == self.version.manifest.launch)
        return {first.written_by, self.version.written_by}

    @property
    def shown_notes(self) -> list[LaunchNote]:
        return [note for note in self._all_notes if note in self.notes or note in self.open_questions]

    @property
    def approval(self) -> LaunchNote | None:
        """The approval, unless a question came after it."""
        talk = [note for note in self.notes if note.kind != LaunchNote.Kind.HANDOVER]
        return talk[-1] if talk and talk[-1].kind == LaunchNote.Kind.APPROVAL else None

    @property
    def handover(self) -> LaunchNote | None:
        return next((note for note in self.notes if note.kind == LaunchNote.Kind.HANDOVER), None)

    def why_not_approvable(self) -> Refused | None:
        if not self.version.manifest.launch:
            return Refused("no_launch_procedure", "This version has no `launch` procedure to review. Write one in.")
        if self.open_questions:
            held = counted(len(self.open_questions), "open question")
            return Refused("question_open", f"The handover is held by {held} on the launch procedure.")
        return None

    def why_held(self) -> Refused | None:
        reference = self.version.environment.reference_run
        if self.handover:
            return Refused("already_handed_over", "This version has been handed over.")
        if refusal := self.why_not_approvable():
            return refusal
        if not self.approval:
            return Refused("launch_not_reviewed", "Someone who did not write it must approve the launch procedure.")
        if reference is None or reference.version_id != self.version.pk:
            return Refused("not_the_reference", "Only the reference can be handed over.")
        if stale := Standing(reference).stale_with_advice:
            return Refused("stale_run", stale)
        return None
