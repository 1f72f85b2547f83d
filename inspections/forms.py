"""What staff type and upload."""

import hashlib
import json
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_lazy as _

from common import images
from common.errors import TooLarge
from common.text import printable
from inspections import readers
from inspections.actions import health
from inspections.actions.unattended import MAX_DAYS
from inspections.depths import DEPTHS
from inspections.live import MAX_BURN_SECONDS
from inspections.models import Condition, Evidence, Inspection
from inspections.reports.circumstances import DAMAGE_NAMES, PART_NAMES
from orders.forms.fields import Pairs, labels_field
from orders.models import Server, Unit


def uploaded(files: list[UploadedFile], most: int) -> list[tuple[str, bytes]]:
    """Refuse by size before reading anything."""
    for file in files:
        if (file.size or 0) > most:
            message = f"{printable(file.name or '')} is larger than the limit of {most // 2**20} MiB."
            raise TooLarge("file_too_large", message)
    return [(file.name or "upload", file.read()) for file in files]


def uploaded_photos(files: list[UploadedFile]) -> list[tuple[str, bytes]]:
    return uploaded(files, images.MAX_BYTES)


def uploaded_output(files: list[UploadedFile], text: str) -> list[tuple[str, bytes]]:
    pasted = [("Pasted output", text.encode(errors="replace"))] if text.strip() else []
    return uploaded(files, readers.MAX_BYTES) + pasted


class ManyFilesInput(forms.FileInput):
    allow_multiple_selected = True


class ManyFiles(forms.FileField):
    widget = ManyFilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        files = [forms.FileField.clean(self, file, initial) for file in data or [None]]
        return [file for file in files if file]


class DraftForm(forms.Form):
    inspected_on = forms.DateField(label=_("Inspected on"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    manufacturer = forms.CharField(max_length=100, required=False)
    model = forms.CharField(max_length=100, required=False)
    serials = labels_field(_("Serial numbers from labels"))
    power = forms.ChoiceField(label=_("Power-on"), choices=Inspection.Power.choices, widget=forms.RadioSelect)
    power_note = forms.CharField(
        label=_("Note on power-on"), max_length=500, required=False, help_text=_("Needed when it is not running.")
    )
    as_lot = forms.BooleanField(label=_("Offered as a lot: its parts were not tested one by one"), required=False)
    limits = Pairs(
        ("check", "reason"),
        label=_("Other checks that were not completed"),
        example="Network ports: No switch was available",
        value_needed=True,
        most=500,
        help_text=_("One to a line. Limits that follow from the evidence and the fields above are added for you."),
    )
    notes = forms.CharField(max_length=4000, required=False, widget=forms.Textarea(attrs={"rows": 3}))
    publish_evidence = forms.BooleanField(
        label=_("Let readers download the raw evidence"),
        required=False,
        help_text=_("Read it first: it can name hosts, users and running programs. Its hashes are always shown."),
    )

    def __init__(self, *args: Any, inspection: Inspection, **options: Any) -> None:
        options["initial"] = {name: getattr(inspection, name) for name in self.base_fields}
        super().__init__(*args, **options)
        self.revision = inspection.revision
        for part in Inspection.PARTS:
            seen = inspection.condition.get(part, {})
            choices = list(DAMAGE_NAMES.items()) if part == "damage" else Condition.choices
            self.fields[part] = forms.ChoiceField(
                label=PART_NAMES[part], choices=choices, initial=seen.get("state", Condition.NOT_CHECKED)
            )
            self.fields[f"{part}_note"] = forms.CharField(
                label=_("Note on %(part)s") % {"part": part}, max_length=500, required=False, initial=seen.get("note")
            )
        self.saved = {name: _digest(self[name].initial) for name in self.fields}
        self.fields["opened_with"] = forms.JSONField(required=False, widget=forms.HiddenInput, initial=self.saved)

    def condition_fields(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[part], self[f"{part}_note"]) for part in Inspection.PARTS]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        self._keep_others_changes(data)
        condition = {part: {"state": data.pop(part, ""), "note": data.pop(f"{part}_note", "")} for part in PART_NAMES}
        return data | {"condition": condition, "revision": self.revision}

    def _keep_others_changes(self, data: dict[str, Any]) -> None:
        """A field that was left alone takes what was saved since. One that both changed is shown once more."""
        opened = data.pop("opened_with", None)
        if not isinstance(opened, dict):
            return
        for name, saved in self.saved.items():
            if name not in data or opened.get(name) == saved or (typed := _digest(data[name])) == saved:
                continue
            field = self[name]
            if typed == opened.get(name):
                data[name] = "" if field.initial is None else field.initial
                continue
            shown = field.field.prepare_value(field.initial)
            shown = dict(getattr(field.field, "choices", ())).get(shown, shown) or ""
            message = _("Someone else has since saved “%(value)s” here. Save again to replace that with yours.")
            self.add_error(name, message % {"value": shown})
            opened[name] = saved
        self.data = {**{name: self.data[name] for name in self.data}, "opened_with": json.dumps(opened)}


def _digest(value: Any) -> str:
    text = printable(value) if isinstance(value, str) else json.dumps(value, sort_keys=True, default=str)
    return hashlib.sha256(text.encode() if value else b"").hexdigest()[:16]


class ImportForm(forms.Form):
    uploads = ManyFiles(label=_("Files"), required=False, help_text=_("Up to 32 MiB each; also a zip or tar archive."))
    text = forms.CharField(
        label=_("Or paste the output"),
        required=False,
        strip=False,
        widget=forms.Textarea(attrs={"rows": 12, "class": "code-input", "spellcheck": "false"}),
        help_text=_("A whole terminal scrollback, with prompts and several commands, is fine."),
    )
    moment = forms.ChoiceField(
        label=_("When it was taken"), required=False, choices=[("", _("Not stated")), *Evidence.Moment.choices]
    )
    simulated = forms.BooleanField(label=_("This output is simulated; mark the report so"), required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors and not data["uploads"] and not data["text"].strip():
            raise forms.ValidationError(_("Choose a file or paste some output."))
        return data


class RackImportForm(ImportForm):
    server = forms.ChoiceField(
        label=_("From the server"),
        required=False,
        help_text=_("An archive can have a folder for each server, with its name."),
    )
    field_order = ["uploads", "text", "server"]

    def __init__(self, *args: Any, servers: list[Server], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        by_itself = ("", _("Tell from its UUIDs, or from the host's name in it"))
        self.fields["server"].choices = [by_itself, *((str(one.pk), str(one)) for one in servers)]  # type: ignore[attr-defined]


class PhotoForm(forms.Form):
    photos = ManyFiles(
        widget=ManyFilesInput(attrs={"accept": "image/*,.heic,.heif"}),
        help_text=_("Up to 25 MiB each. They are turned upright, and location data is removed."),
    )
    caption = forms.CharField(
        max_length=200, required=False, help_text=_("For all of these. You can caption each one in the draft.")
    )


class CaptionForm(forms.Form):
    caption = forms.CharField(max_length=200, required=False)


class IssueForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)


class ShareForm(forms.Form):
    label = forms.CharField(
        label=_("Who it is for"), max_length=100, required=False, help_text=_("Only staff see this.")
    )


class LiveForm(forms.Form):
    units = forms.ModelMultipleChoiceField(
        Unit.objects.filter(pk__in=Server.objects.exclude(host=None).values("unit"), retired_at=None)
        .select_related("offer")
        .order_by("name"),
        widget=forms.CheckboxSelectMultiple,
    )
    depth = forms.ChoiceField(
        label=_("Depth"),
        choices=[(name, f"{depth.label}: {depth.description}") for name, depth in DEPTHS.items()],
        initial="standard",
        required=False,
        widget=forms.RadioSelect,
    )
    burn_seconds = forms.IntegerField(
        label=_("Another burn time, in seconds"),
        min_value=0,
        max_value=MAX_BURN_SECONDS,
        required=False,
        help_text=_("0 reads the GPUs and loads none, which also works while they are rented out."),
    )
    python = forms.CharField(
        label=_("Python with PyTorch"),
        max_length=200,
        required=False,
        help_text=_("Its path on the host, for the built-in tests. Left empty: the login's python3."),
    )
    install = forms.CharField(
        label=_("Or build one with pip install"),
        max_length=500,
        required=False,
        help_text=_("Such as “torch”. It is built once, and kept on the host."),
    )

    def clean_depth(self) -> str:
        return str(self.cleaned_data["depth"] or "quick")


class ScheduleForm(forms.Form):
    every_days = forms.IntegerField(
        label=_("Days between inspections"), min_value=0, max_value=MAX_DAYS, help_text=_("0 turns it off.")
    )
    depth, python, install = (LiveForm.base_fields[name] for name in ("depth", "python", "install"))
    clean_depth = LiveForm.clean_depth


class GpuTestForm(forms.Form):
    burn_seconds = forms.IntegerField(
        label=_("Burn time, in seconds"),
        min_value=0,
        max_value=health.MAX_BURN_SECONDS,
        initial=60,
        help_text=_("0 only reads the GPUs' error counts, links and kernel log, which is safe beside your work."),
    )
    python = LiveForm.base_fields["python"]
