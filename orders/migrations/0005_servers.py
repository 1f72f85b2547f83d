import uuid

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [("orders", "0004_ecc_and_floors"), ("remote", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Server",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ("position", models.PositiveSmallIntegerField(default=0)),
                ("name", models.CharField(blank=True, max_length=100)),
                ("serial", models.CharField(blank=True, max_length=100)),
                ("labels", models.JSONField(blank=True, default=list)),
                ("host", models.ForeignKey(blank=True, null=True, on_delete=django.db.models.deletion.PROTECT, related_name="servers", to="remote.host")),
                ("unit", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="servers", to="orders.unit")),
            ],
            options={
                "ordering": ["position"],
                "constraints": [models.UniqueConstraint(fields=("unit", "name"), name="server_name_once")],
            },
        ),
        migrations.AddField("gpu", "number", models.PositiveSmallIntegerField(default=0)),
        migrations.AddField("gpu", "server", models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name="gpus", to="orders.server")),
    ]
