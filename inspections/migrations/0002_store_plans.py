"""Give each live inspection of 1.0.0, ended or under way, the plan that it had."""

from typing import Any

from django.db import migrations

STEPS = ("identification", "ecc-before", "burn", "ecc-after", "links", "kernel-log")


def store_plans(apps: Any, editor: Any) -> None:
    jobs = apps.get_model("remote", "Job").objects.filter(kind="inspection")
    unburnt = apps.get_model("inspections", "LiveRun").objects.filter(burn_seconds=0).values("job")
    plan = [{"name": name, "needs": [], "counts": True} for name in STEPS]
    jobs.update(stored_plan=plan)
    jobs.filter(pk__in=unburnt).update(stored_plan=[step for step in plan if step["name"] != "burn"])


class Migration(migrations.Migration):
    dependencies = [("inspections", "0001_initial"), ("remote", "0002_job_stored_plan")]

    operations = [migrations.RunPython(store_plans, migrations.RunPython.noop)]
