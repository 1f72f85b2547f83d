"""1.0.0 made an order's environments, and brought a renewal's up to date, only when they were read."""

from typing import Any

from django.db import migrations
from django.db.models import Q


def open_environments(apps: Any, editor: Any) -> None:
    orders, environment = apps.get_model("orders", "Order").objects, apps.get_model("acceptance", "Environment")
    unread = orders.filter(environments=None, continues=None).values_list("pk", flat=True)
    environment.objects.bulk_create((environment(order_id=pk, name="default") for pk in unread), batch_size=1000)
    for order in orders.exclude(continues=None).order_by("created_at"):
        if order.environments.filter(Q(versions__carried_over=False) | Q(runs__isnull=False)).exists():
            continue
        for old in order.continues.environments.all():
            new, _ = order.environments.get_or_create(name=old.name, defaults={"continues": old})
            missing = old.versions.filter(number__gt=new.versions.count())
            for fields in missing.values("number", "source", "sha256", "application", "written_by_id"):
                new.versions.create(carried_over=True, **fields)
            for task in old.tasks.exclude(key__in=order.tasks.values("key")):
                new.tasks.create(order=order, name=task.name, key=task.key)


class Migration(migrations.Migration):
    dependencies = [("acceptance", "0002_store_plans")]

    operations = [migrations.RunPython(open_environments, migrations.RunPython.noop)]
