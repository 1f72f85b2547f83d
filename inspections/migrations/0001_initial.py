import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import inspections.models.drafts
import inspections.models.files
import inspections.models.reports


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("orders", "0001_initial"),
        ("remote", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Inspection",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "code",
                    models.CharField(
                        default=inspections.models.drafts.new_report_code,
                        editable=False,
                        max_length=20,
                        unique=True,
                        verbose_name="reference",
                    ),
                ),
                ("revision", models.PositiveIntegerField(default=1)),
                ("inspected_on", models.DateField(default=django.utils.timezone.localdate)),
                ("manufacturer", models.CharField(blank=True, max_length=100)),
                ("model", models.CharField(blank=True, max_length=100)),
                ("serials", models.JSONField(default=list)),
                ("condition", models.JSONField(default=dict)),
                (
                    "power",
                    models.CharField(
                        choices=[
                            ("not_tried", "Not tried"),
                            ("on", "Powers on"),
                            ("fails", "Does not power on"),
                            ("unavailable", "Cannot be powered here"),
                        ],
                        default="not_tried",
                        max_length=12,
                    ),
                ),
                ("power_note", models.CharField(blank=True, max_length=500)),
                ("as_lot", models.BooleanField(default=False)),
                ("limits", models.JSONField(default=list)),
                ("notes", models.TextField(blank=True)),
                ("simulated", models.BooleanField(default=False)),
                ("publish_evidence", models.BooleanField(default=False)),
                (
                    "opened_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "unit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="inspections", to="orders.unit"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="LiveRun",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("burn_seconds", models.PositiveIntegerField()),
                ("steps", models.JSONField(default=list)),
                ("burn_errors", models.JSONField(default=list)),
                (
                    "inspection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="live_runs",
                        to="inspections.inspection",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="live_runs", to="remote.job"
                    ),
                ),
                (
                    "started_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="Evidence",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("file", models.FileField(max_length=200, upload_to=inspections.models.files.file_path)),
                ("sha256", models.CharField(max_length=64)),
                ("step", models.CharField(blank=True, max_length=60)),
                (
                    "moment",
                    models.CharField(
                        blank=True, choices=[("before", "Before the burn"), ("after", "After the burn")], max_length=6
                    ),
                ),
                ("pci_order", models.BooleanField(default=False)),
                ("name", models.CharField(max_length=200)),
                ("formats", models.JSONField(default=list)),
                ("size", models.PositiveIntegerField()),
                (
                    "inspection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evidence",
                        to="inspections.inspection",
                    ),
                ),
                (
                    "live_run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evidence",
                        to="inspections.liverun",
                    ),
                ),
            ],
            options={
                "ordering": ["created_at", "id"],
            },
        ),
        migrations.CreateModel(
            name="Photo",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("file", models.FileField(max_length=200, upload_to=inspections.models.files.file_path)),
                ("sha256", models.CharField(max_length=64)),
                ("caption", models.CharField(blank=True, max_length=200)),
                (
                    "inspection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="photos", to="inspections.inspection"
                    ),
                ),
            ],
            options={
                "ordering": ["created_at", "id"],
            },
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("code", models.CharField(max_length=20, unique=True, verbose_name="reference")),
                ("source", models.TextField()),
                ("sha256", models.CharField(max_length=64)),
                ("envelope", models.JSONField()),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("passed", "Passed"),
                            ("needs_review", "Needs review"),
                            ("not_checked", "Not checked"),
                            ("failed", "Failed"),
                        ],
                        max_length=12,
                    ),
                ),
                ("simulated", models.BooleanField()),
                ("gpu_uuids", models.JSONField(default=list)),
                (
                    "inspection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="report", to="inspections.inspection"
                    ),
                ),
                (
                    "issued_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "supersedes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="superseded_by",
                        to="inspections.report",
                    ),
                ),
                (
                    "unit",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="reports", to="orders.unit"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Printout",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("file", models.FileField(max_length=200, upload_to=inspections.models.files.file_path)),
                ("sha256", models.CharField(max_length=64)),
                ("made_from", models.CharField(max_length=64)),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="printouts", to="inspections.report"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Measurement",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("index", models.PositiveIntegerField()),
                ("card", models.CharField(blank=True, db_index=True, max_length=100)),
                ("present", models.BooleanField()),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("passed", "Passed"),
                            ("needs_review", "Needs review"),
                            ("not_checked", "Not checked"),
                            ("failed", "Failed"),
                        ],
                        max_length=12,
                    ),
                ),
                ("flagged", models.BooleanField()),
                ("result", models.JSONField()),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="measurements",
                        to="inspections.report",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="inspection",
            name="corrects",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="inspections.report"
            ),
        ),
        migrations.CreateModel(
            name="ShareLink",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "token",
                    models.CharField(
                        default=inspections.models.reports.new_share_token, editable=False, max_length=40, unique=True
                    ),
                ),
                ("label", models.CharField(blank=True, max_length=100)),
                ("revoked_at", models.DateTimeField(null=True)),
                (
                    "created_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "report",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="links", to="inspections.report"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="report",
            index=models.Index(fields=["unit", "-created_at"], name="inspections_unit_id_09c18c_idx"),
        ),
        migrations.AddConstraint(
            model_name="report",
            constraint=models.UniqueConstraint(
                condition=models.Q(("supersedes", None)), fields=("unit",), name="one_first_report"
            ),
        ),
    ]
