"""A bare assessment as a report's document, without what only a person can give."""

import hashlib
from datetime import date
from typing import Any

from common.verdicts import Verdict
from inspections.layout.display import DISCLAIMER, HEADLINES, NOT_CHECKED


def content_of(result: dict[str, Any]) -> dict[str, Any]:
    terms = result["terms"]
    item = {"name": "", "kind": "machine", "manufacturer": "", "model": "", "as_lot": False}
    return {
        **result,
        "title": "GPU inspection",
        "reference": "Unsigned",
        "inspected_on": date.today().isoformat(),
        "headline": HEADLINES[Verdict(result["verdict"])],
        "item": item | {name: terms[name] for name in ("gpu_model", "gpu_count")},
        "offered": terms,
        **dict.fromkeys(("issued_at", "supersedes", "power")),
        **{name: [] for name in ("live_runs", "condition", "serials", "photos")},
        "notes": "",
        "evidence": [
            {"file": one["name"], "formats": [], "sha256": hashlib.sha256(one["text"].encode()).hexdigest()}
            for one in result.get("evidence", {}).get("outputs", ())
        ],
        "how_to_read": [*result["guide"], NOT_CHECKED],
        "disclaimer": f"It covers the tools' evidence alone, and nobody has signed it. {DISCLAIMER}",
    }
