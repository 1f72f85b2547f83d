"""Give each run, survey and retrieval of 1.0.0, ended or under way, the plan that it had."""

from typing import Any

from django.db import migrations

from acceptance.manifest import load_manifest


def step(name: str, *needs: str, counts: bool = True) -> dict[str, Any]:
    return {"name": name, "needs": list(needs), "counts": counts}


STEPS = [
    step("scope"),
    step("inventory"),
    step("access"),
    step("loading", "access"),
    step("execution", "loading"),
    step("result", "execution"),
    step("export", "execution"),
]
STATE, WAY_BACK = step("rollback_state", counts=False), step("rollback_check", counts=False)


def store_plans(apps: Any, editor: Any) -> None:
    jobs = apps.get_model("remote", "Job").objects
    for kind, plan in (("run", STEPS), ("survey", [step("survey")]), ("retrieval", [step("retrieval")])):
        jobs.filter(kind=kind).update(stored_plan=plan)

    candidates = apps.get_model("acceptance", "Run").objects.filter(diagnostic=False).exclude(baseline_switch=None)
    versions = apps.get_model("acceptance", "ManifestVersion").objects
    for reference in versions.filter(pk__in=candidates.values("baseline_run__version")):
        first = [STATE] if load_manifest(reference.source).rollback.state else []
        theirs = candidates.filter(baseline_run__version=reference).values("job")
        jobs.filter(pk__in=theirs).update(stored_plan=[*first, *STEPS, WAY_BACK])


class Migration(migrations.Migration):
    dependencies = [("acceptance", "0001_initial"), ("remote", "0002_job_stored_plan")]

    operations = [migrations.RunPython(store_plans, migrations.RunPython.noop)]
