import json
import uuid

import django.db.models.deletion
import django.utils.timezone
from django.core.files.base import ContentFile
from django.db import migrations, models

import inspections.models


def move_to_storage(apps, schema_editor):
    for name in ("Evidence", "Photo"):
        for row in apps.get_model("inspections", name).objects.iterator(chunk_size=10):
            row.file.save(row.sha256, ContentFile(bytes(row.content)))


def index_reports(apps, schema_editor):
    measurement = apps.get_model("inspections", "Measurement")
    for report in apps.get_model("inspections", "Report").objects.iterator(chunk_size=100):
        for gpu in json.loads(report.source)["gpus"]:
            fields = inspections.models.measured(gpu)
            measurement.objects.create(report=report, created_at=report.created_at, **fields)


def entity():
    return [
        ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
        ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
    ]


def stored_file(**options):
    return models.FileField(max_length=200, upload_to=inspections.models.file_path, **options)


def of_report(related_name):
    return models.ForeignKey(
        on_delete=django.db.models.deletion.PROTECT, related_name=related_name, to="inspections.report"
    )


class Migration(migrations.Migration):
    dependencies = [("inspections", "0003_burn_column_order")]

    operations = [
        migrations.AddField("evidence", "file", stored_file(default=""), preserve_default=False),
        migrations.AddField("photo", "file", stored_file(default=""), preserve_default=False),
        migrations.RunPython(move_to_storage),
        migrations.RemoveField("evidence", "content"),
        migrations.RemoveField("photo", "content"),
        migrations.CreateModel(
            name="Printout",
            fields=[
                *entity(),
                ("file", stored_file()),
                ("sha256", models.CharField(max_length=64)),
                ("made_from", models.CharField(max_length=64)),
                ("report", of_report("printouts")),
            ],
            options={"abstract": False},
        ),
        migrations.CreateModel(
            name="Measurement",
            fields=[
                *entity(),
                ("index", models.PositiveIntegerField()),
                ("card", models.CharField(blank=True, db_index=True, max_length=100)),
                ("present", models.BooleanField()),
                (
                    "verdict",
                    models.CharField(choices=inspections.models.reports.VERDICT_CHOICES, max_length=12),
                ),
                ("flagged", models.BooleanField()),
                ("result", models.JSONField()),
                ("report", of_report("measurements")),
            ],
            options={"abstract": False},
        ),
        migrations.RunPython(index_reports),
    ]
