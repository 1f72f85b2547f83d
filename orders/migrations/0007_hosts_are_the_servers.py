import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [("orders", "0006_a_server_for_each_unit")]

    operations = [
        migrations.RemoveField("unit", "host"),
        migrations.AlterField("gpu", "server", models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name="gpus", to="orders.server")),
    ]
