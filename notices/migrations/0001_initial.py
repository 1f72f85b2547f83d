import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("orders", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("subject", models.UUIDField()),
                ("actor", models.UUIDField(db_index=True, null=True)),
                ("due_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Webhook",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=100)),
                ("url", models.CharField(max_length=2000)),
                ("events", models.JSONField(default=list)),
                ("active", models.BooleanField(default=True)),
                ("encrypted_secret", models.TextField(editable=False)),
                ("free_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="webhooks", to="accounts.tenant"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="WebhookMessage",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("event_id", models.UUIDField()),
                ("type", models.CharField(max_length=60)),
                ("body", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[("pending", "Pending"), ("delivered", "Delivered"), ("failed", "Failed")],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "webhook",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="messages",
                        to="notices.webhook",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="WebhookAttempt",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("status", models.PositiveSmallIntegerField(null=True)),
                ("error", models.TextField(blank=True)),
                ("response", models.TextField(blank=True)),
                ("milliseconds", models.PositiveIntegerField()),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="attempts",
                        to="notices.webhookmessage",
                    ),
                ),
            ],
            options={
                "ordering": ["-created_at"],
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("key", models.CharField(max_length=250, unique=True)),
                ("subject", models.UUIDField(db_index=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("unreachable", "Unreachable hosts"),
                            ("retrieval", "Results to retrieve"),
                            ("rollback", "Rollback requests"),
                            ("question", "Scope questions"),
                            ("payment", "Payments to confirm"),
                            ("delivery", "Orders to deliver"),
                            ("extension", "Extensions to grant"),
                            ("ssh_keys", "SSH keys to install"),
                            ("adoption", "Adoptions to decide"),
                            ("stale", "Stale acceptances"),
                            ("missing", "Missing items and failed checks"),
                            ("review", "Reviews"),
                            ("loosened", "Loosened criteria"),
                            ("gap", "Gaps to sign"),
                            ("acceptance", "Runs to accept"),
                            ("launch", "Launch questions"),
                            ("unpaid", "Payments to make"),
                            ("reclaim", "GPUs to reclaim"),
                            ("quarantine", "GPUs in quarantine"),
                            ("ending", "Rentals about to end"),
                        ],
                        max_length=20,
                    ),
                ),
                ("audience", models.CharField(max_length=50)),
                ("position", models.CharField(max_length=50)),
                ("text", models.TextField()),
                ("detail", models.TextField(blank=True)),
                ("link", models.CharField(max_length=400)),
                ("since", models.DateTimeField()),
                ("due_at", models.DateTimeField(null=True)),
                ("reminder", models.PositiveSmallIntegerField(default=0)),
                (
                    "order",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="orders.order"
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="accounts.tenant"
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["audience", "position"], name="notices_ite_audienc_c3e3d6_idx"),
                    models.Index(fields=["audience", "kind", "position"], name="notices_ite_audienc_a858bc_idx"),
                    models.Index(fields=["kind", "reminder"], name="notices_ite_kind_a630e0_idx"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Mail",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("item_key", models.CharField(max_length=250)),
                ("occasion", models.CharField(blank=True, max_length=20)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                            ("dropped", "Dropped"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("error", models.TextField(blank=True)),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["state", "due_at"], name="notices_mai_state_3d7b1f_idx")],
                "constraints": [models.UniqueConstraint(fields=("user", "item_key", "occasion"), name="mailed_once")],
            },
        ),
        migrations.CreateModel(
            name="MutedKind",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("unreachable", "Unreachable hosts"),
                            ("retrieval", "Results to retrieve"),
                            ("rollback", "Rollback requests"),
                            ("question", "Scope questions"),
                            ("payment", "Payments to confirm"),
                            ("delivery", "Orders to deliver"),
                            ("extension", "Extensions to grant"),
                            ("ssh_keys", "SSH keys to install"),
                            ("adoption", "Adoptions to decide"),
                            ("stale", "Stale acceptances"),
                            ("missing", "Missing items and failed checks"),
                            ("review", "Reviews"),
                            ("loosened", "Loosened criteria"),
                            ("gap", "Gaps to sign"),
                            ("acceptance", "Runs to accept"),
                            ("launch", "Launch questions"),
                            ("unpaid", "Payments to make"),
                            ("reclaim", "GPUs to reclaim"),
                            ("quarantine", "GPUs in quarantine"),
                            ("ending", "Rentals about to end"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="muted_kinds",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("user", "kind"), name="kind_muted_once")],
            },
        ),
        migrations.AddIndex(
            model_name="webhookmessage",
            index=models.Index(fields=["state", "due_at"], name="notices_web_state_d321bd_idx"),
        ),
        migrations.AddIndex(
            model_name="webhookmessage",
            index=models.Index(fields=["webhook", "-created_at"], name="notices_web_webhook_884990_idx"),
        ),
        migrations.AddConstraint(
            model_name="webhookmessage",
            constraint=models.UniqueConstraint(fields=("webhook", "event_id"), name="event_announced_once"),
        ),
    ]
