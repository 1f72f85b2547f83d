from typing import Any

from django.db import migrations, models


def copy_verdicts(apps: Any, schema_editor: Any) -> None:
    current = apps.get_model("inspections", "Report").objects.filter(superseded_by=None)
    for unit_id, verdict in current.values_list("unit", "verdict"):
        apps.get_model("orders", "Unit").objects.filter(pk=unit_id).update(report_verdict=verdict)


class Migration(migrations.Migration):

    dependencies = [
        ("inspections", "0001_initial"),
        ('orders', '0002_teams'),
    ]

    operations = [
        migrations.AddField(
            model_name='unit',
            name='report_verdict',
            field=models.CharField(blank=True, choices=[('passed', 'Passed'), ('needs_review', 'Needs review'), ('not_checked', 'Not checked'), ('failed', 'Failed')], editable=False, max_length=12),
        ),
        migrations.AlterField(
            model_name='order',
            name='hold_ending',
            field=models.CharField(blank=True, choices=[('expired', 'Expired'), ('released', 'Released'), ('outranked', 'Outranked'), ('faulty', 'Faulty')], max_length=10),
        ),
        migrations.RunPython(copy_verdicts, migrations.RunPython.noop),
    ]
