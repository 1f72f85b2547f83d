import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import orders.models.rentals


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("auth", "0012_alter_user_first_name_max_length"),
        ("remote", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Gpu",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("index", models.PositiveSmallIntegerField()),
                ("uuid", models.CharField(blank=True, max_length=80, verbose_name="UUID")),
                ("serial", models.CharField(blank=True, max_length=80)),
                ("quarantined_at", models.DateTimeField(blank=True, null=True)),
                ("quarantine_reason", models.TextField(blank=True)),
            ],
            options={
                "ordering": ["index"],
            },
        ),
        migrations.CreateModel(
            name="Offer",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("vendor", models.CharField(choices=[("nvidia", "NVIDIA"), ("amd", "AMD")], max_length=10)),
                ("gpu_model", models.CharField(max_length=100, verbose_name="GPU model")),
                (
                    "gpu_count",
                    models.PositiveSmallIntegerField(
                        validators=[django.core.validators.MaxValueValidator(32767)], verbose_name="GPU count"
                    ),
                ),
                (
                    "memory_mib",
                    models.PositiveIntegerField(
                        validators=[django.core.validators.MaxValueValidator(2147483647)],
                        verbose_name="memory per GPU (MiB)",
                    ),
                ),
                (
                    "links",
                    models.PositiveSmallIntegerField(
                        default=0,
                        validators=[django.core.validators.MaxValueValidator(32767)],
                        verbose_name="active links per GPU",
                    ),
                ),
                (
                    "cpu_cores",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(2147483647)],
                        verbose_name="CPU cores",
                    ),
                ),
                (
                    "ram_gib",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(2147483647)],
                        verbose_name="RAM (GiB)",
                    ),
                ),
                (
                    "disk_gib",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(2147483647)],
                        verbose_name="disk (GiB)",
                    ),
                ),
                ("currency", models.CharField(default="USD", max_length=3)),
                ("name", models.CharField(max_length=100)),
                ("description", models.TextField(blank=True)),
                ("price_3_days", models.DecimalField(decimal_places=2, max_digits=10)),
                ("price_7_days", models.DecimalField(decimal_places=2, max_digits=10)),
                ("price_30_days", models.DecimalField(decimal_places=2, max_digits=10)),
                ("listed", models.BooleanField(default=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="OrderingSettings",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.UUID("00000000-0000-0000-0000-000000000001"),
                        editable=False,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                ("payment_instructions", models.TextField(blank=True, max_length=4000)),
                (
                    "hold_hours",
                    models.PositiveSmallIntegerField(
                        default=24,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(720),
                        ],
                    ),
                ),
                (
                    "holds_per_team",
                    models.PositiveSmallIntegerField(
                        default=1, validators=[django.core.validators.MaxValueValidator(100)]
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Order",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("vendor", models.CharField(choices=[("nvidia", "NVIDIA"), ("amd", "AMD")], max_length=10)),
                ("gpu_model", models.CharField(max_length=100, verbose_name="GPU model")),
                (
                    "gpu_count",
                    models.PositiveSmallIntegerField(
                        validators=[django.core.validators.MaxValueValidator(32767)], verbose_name="GPU count"
                    ),
                ),
                (
                    "memory_mib",
                    models.PositiveIntegerField(
                        validators=[django.core.validators.MaxValueValidator(2147483647)],
                        verbose_name="memory per GPU (MiB)",
                    ),
                ),
                (
                    "links",
                    models.PositiveSmallIntegerField(
                        default=0,
                        validators=[django.core.validators.MaxValueValidator(32767)],
                        verbose_name="active links per GPU",
                    ),
                ),
                (
                    "cpu_cores",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(2147483647)],
                        verbose_name="CPU cores",
                    ),
                ),
                (
                    "ram_gib",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(2147483647)],
                        verbose_name="RAM (GiB)",
                    ),
                ),
                (
                    "disk_gib",
                    models.PositiveIntegerField(
                        blank=True,
                        null=True,
                        validators=[django.core.validators.MaxValueValidator(2147483647)],
                        verbose_name="disk (GiB)",
                    ),
                ),
                ("currency", models.CharField(default="USD", max_length=3)),
                (
                    "code",
                    models.CharField(
                        default=orders.models.rentals.new_order_code,
                        editable=False,
                        max_length=20,
                        unique=True,
                        verbose_name="reference",
                    ),
                ),
                ("days", models.PositiveSmallIntegerField(choices=[(3, "3 days"), (7, "7 days"), (30, "30 days")])),
                ("price", models.DecimalField(decimal_places=2, max_digits=10)),
                (
                    "preset",
                    models.CharField(
                        choices=[
                            ("ubuntu", "Ubuntu"),
                            ("pytorch", "PyTorch"),
                            ("blender", "Blender"),
                            ("custom", "Custom"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "payment",
                    models.CharField(
                        choices=[("unpaid", "Unpaid"), ("signalled", "Signalled"), ("confirmed", "Confirmed")],
                        default="unpaid",
                        max_length=10,
                    ),
                ),
                (
                    "provisioning",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("preparing", "Preparing"),
                            ("delivered", "Delivered"),
                            ("ended", "Ended"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="waiting",
                        max_length=10,
                    ),
                ),
                ("starts_at", models.DateTimeField(null=True)),
                ("ends_at", models.DateTimeField(null=True)),
                ("hold_expires_at", models.DateTimeField(null=True)),
                (
                    "hold_ending",
                    models.CharField(
                        blank=True, choices=[("expired", "Expired"), ("released", "Released")], max_length=10
                    ),
                ),
                ("keys_pending", models.BooleanField(default=False)),
                (
                    "continues",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="renewal",
                        to="orders.order",
                    ),
                ),
                (
                    "offer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="orders", to="orders.offer"
                    ),
                ),
                (
                    "ordered_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "tenant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="orders", to="accounts.tenant"
                    ),
                ),
            ],
            options={
                "permissions": [("own_acceptance", "Acceptance owner"), ("own_switch", "Switch owner")],
            },
        ),
        migrations.CreateModel(
            name="Extension",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("days", models.PositiveSmallIntegerField(choices=[(3, "3 days"), (7, "7 days"), (30, "30 days")])),
                ("price", models.DecimalField(decimal_places=2, max_digits=12)),
                ("currency", models.CharField(max_length=3)),
                (
                    "payment",
                    models.CharField(
                        choices=[("unpaid", "Unpaid"), ("signalled", "Signalled"), ("confirmed", "Confirmed")],
                        default="unpaid",
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("requested", "Requested"),
                            ("granted", "Granted"),
                            ("cancelled", "Cancelled"),
                            ("lapsed", "Lapsed"),
                        ],
                        default="requested",
                        max_length=10,
                    ),
                ),
                (
                    "requested_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="extensions", to="orders.order"
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.CreateModel(
            name="Delivery",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("ended_at", models.DateTimeField(null=True)),
                (
                    "delivered_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "host",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="deliveries", to="remote.host"
                    ),
                ),
                ("gpus", models.ManyToManyField(related_name="deliveries", to="orders.gpu")),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="deliveries", to="orders.order"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Allocation",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("released_at", models.DateTimeField(null=True)),
                (
                    "gpu",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="allocations", to="orders.gpu"
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="allocations", to="orders.order"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="OrderGroupGrant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "content_object",
                    models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="+", to="orders.order"),
                ),
                ("group", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.group")),
                ("permission", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.permission")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="OrderUserGrant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "content_object",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grants", to="orders.order"
                    ),
                ),
                ("permission", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to="auth.permission")),
                ("user", models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, to=settings.AUTH_USER_MODEL)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Reclaim",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("revoked_at", models.DateTimeField(null=True)),
                ("revocation_note", models.TextField(blank=True)),
                ("wiped_at", models.DateTimeField(null=True)),
                ("wipe_note", models.TextField(blank=True)),
                ("closed_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "continued_by",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="orders.order"
                    ),
                ),
                (
                    "delivery",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="reclaim", to="orders.delivery"
                    ),
                ),
                (
                    "revoked_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "wiped_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="ReclaimedGpu",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                (
                    "result",
                    models.CharField(
                        choices=[
                            ("pending", "Pending"),
                            ("passed", "Passed"),
                            ("failed", "Failed"),
                            ("undecided", "Undecided"),
                            ("cleared", "Cleared"),
                            ("kept", "Kept"),
                        ],
                        default="pending",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("report_reference", models.CharField(blank=True, max_length=40)),
                ("report_link", models.CharField(blank=True, max_length=200)),
                ("clearing_reason", models.TextField(blank=True)),
                ("released_at", models.DateTimeField(null=True)),
                (
                    "cleared_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "gpu",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="reclaims", to="orders.gpu"
                    ),
                ),
                (
                    "reclaim",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="cards", to="orders.reclaim"
                    ),
                ),
            ],
            options={
                "ordering": ["gpu__index"],
            },
        ),
        migrations.CreateModel(
            name="SshKey",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("key", models.TextField()),
                ("comment", models.CharField(blank=True, max_length=100)),
                ("fingerprint", models.CharField(max_length=60)),
                (
                    "added_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "order",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="ssh_keys", to="orders.order"
                    ),
                ),
            ],
            options={
                "ordering": ["created_at", "fingerprint"],
            },
        ),
        migrations.CreateModel(
            name="Unit",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("server", "Server"), ("node", "Node"), ("rack", "Rack")],
                        default="server",
                        max_length=10,
                    ),
                ),
                ("manufacturer", models.CharField(blank=True, max_length=100)),
                ("model", models.CharField(blank=True, max_length=100)),
                ("serial", models.CharField(blank=True, max_length=100)),
                (
                    "host",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="units",
                        to="remote.host",
                    ),
                ),
                (
                    "offer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="units", to="orders.offer"
                    ),
                ),
                ("smaller_offers", models.ManyToManyField(blank=True, related_name="split_units", to="orders.offer")),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="gpu",
            name="unit",
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="gpus", to="orders.unit"),
        ),
        migrations.AddField(
            model_name="delivery",
            name="unit",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="deliveries", to="orders.unit"
            ),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["tenant", "-created_at"], name="orders_orde_tenant__b7367d_idx"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["-created_at"], name="orders_orde_created_f0ce29_idx"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["provisioning", "-created_at"], name="orders_orde_provisi_58c36b_idx"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["payment", "-created_at"], name="orders_orde_payment_94efe1_idx"),
        ),
        migrations.AddConstraint(
            model_name="extension",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "requested")), fields=("order",), name="one_open_extension"
            ),
        ),
        migrations.AddConstraint(
            model_name="allocation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("released_at", None)), fields=("gpu",), name="gpu_rented_once"
            ),
        ),
        migrations.AlterUniqueTogether(
            name="ordergroupgrant",
            unique_together={("group", "permission", "content_object")},
        ),
        migrations.AlterUniqueTogether(
            name="orderusergrant",
            unique_together={("user", "permission", "content_object")},
        ),
        migrations.AddConstraint(
            model_name="reclaimedgpu",
            constraint=models.UniqueConstraint(fields=("reclaim", "gpu"), name="gpu_reclaimed_once"),
        ),
        migrations.AddConstraint(
            model_name="sshkey",
            constraint=models.UniqueConstraint(fields=("order", "fingerprint"), name="ssh_key_once"),
        ),
        migrations.AddConstraint(
            model_name="gpu",
            constraint=models.UniqueConstraint(fields=("unit", "index"), name="gpu_index_once"),
        ),
        migrations.AddConstraint(
            model_name="gpu",
            constraint=models.UniqueConstraint(
                condition=models.Q(("uuid", ""), _negated=True), fields=("uuid",), name="gpu_uuid_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)), fields=("order",), name="one_live_delivery"
            ),
        ),
        migrations.AddConstraint(
            model_name="delivery",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)), fields=("host",), name="host_rented_once"
            ),
        ),
    ]
