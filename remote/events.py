"""A job's numbered events: stored first, then announced."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from common.live import MAX_LOG_BYTES, announce
from common.text import printable
from remote.models import Event, Job

Entries = Sequence[tuple[str, Mapping[str, Any]]]  # kinds with their data

_PAGE_CHARACTERS = 2 * 2**20
_MAX_SENT_AT_ONCE = 200


def append(job: Job, step: str, entries: Entries) -> None:
    """The caller holds the job's row lock, which keeps the numbers free of gaps."""
    if not entries:
        return
    at = timezone.now()
    last: int = Event.objects.filter(job=job).aggregate(last=Max("number"))["last"] or 0
    rows = (
        Event(job_id=job.pk, team_id=job.team_id, number=number, step=step, kind=kind, data=data, at=at)
        for number, (kind, data) in enumerate(entries, last + 1)
    )
    Event.objects.bulk_create(rows, batch_size=1000)
    if lines := _for_sockets(step, entries, last, at):
        announce(job.group, kind="log", events=lines)
    else:
        announce(job.group)


def append_from_host(job: Job, step: str, entries: Entries) -> None:
    """Says who printed what. A follower's row is always locked before its leader's."""
    if job.label:
        entries = [(kind, _labelled(data, job.label) if kind == Event.Kind.LOG else data) for kind, data in entries]
    append(job, step, entries)
    if job.leader_id and (lines := [entry for entry in entries if entry[0] == Event.Kind.LOG]):
        leader = Job.objects.select_for_update(no_key=True).get(pk=job.leader_id)
        if leader.active:
            append(leader, step, lines)


def _labelled(data: Mapping[str, Any], label: str) -> Mapping[str, Any]:
    return {**data, "text": "".join(f"[{label}] {line}\n" for line in data["text"].splitlines())}


def _for_sockets(step: str, entries: Entries, last: int, at: datetime) -> str:
    """A few log events, as the API gives them. Empty for anything else, which a page has to fetch."""
    if len(entries) > _MAX_SENT_AT_ONCE or any(kind != Event.Kind.LOG for kind, _ in entries):
        return ""
    if sum(len(data["text"]) for _, data in entries) > MAX_LOG_BYTES:
        return ""
    when = at.isoformat().replace("+00:00", "Z")
    encoded = ", ".join(
        json.dumps({"number": number, "step": step, "kind": kind, "data": data, "at": when})
        for number, (kind, data) in enumerate(entries, last + 1)
    )
    return encoded if len(encoded) <= MAX_LOG_BYTES else ""


@transaction.atomic
def note(job: Job, text: str) -> None:
    """Add a line to the job's log."""
    locked = Job.objects.select_for_update(no_key=True).get(pk=job.pk)
    append(locked, locked.step, [(Event.Kind.LOG, {"text": printable(text).removesuffix("\n") + "\n"})])


def events_after(job: Job, after: int = 0, kinds: Iterable[str] = (), limit: int = 500) -> tuple[list[Event], bool]:
    """The next events, and whether there are more. Large events make for a shorter page."""
    rows = Event.objects.filter(job=job, number__gt=after).order_by("number")
    if kinds := list(kinds):
        rows = rows.filter(kind__in=kinds)
    found: list[Event] = []
    size = 0
    for event in rows[: limit + 1].iterator(chunk_size=25):
        if len(found) == limit or size >= _PAGE_CHARACTERS:
            return found, True
        found.append(event)
        size += len(str(event.data))
    return found, False


def log_by_step(job: Job, most: int = 64 * 2**10) -> tuple[list[tuple[str, str]], int, bool]:
    """The log's last `most` characters as steps with their text, its last event's number, and whether it is cut."""
    rows = Event.objects.filter(job=job, kind=Event.Kind.LOG).order_by("-number").values_list("number", "step", "data")
    parts: list[tuple[str, str]] = []
    last = size = 0
    for number, step, data in rows.iterator(chunk_size=100):
        last = last or number
        size += len(data["text"])
        parts.append((step, data["text"][max(size - most, 0) :]))
        if size > most:
            break
    steps = groupby(reversed(parts), key=itemgetter(0))
    return [(step, "".join(text for _, text in texts)) for step, texts in steps], last, size > most
