"""Apart from the changes of tables, which PostgreSQL refuses in a transaction that has changed their rows."""

from django.db import migrations, models


def add_servers(apps, schema_editor):
    for unit in apps.get_model("orders", "Unit").objects.all():
        server = unit.servers.create(host_id=unit.host_id, created_at=unit.created_at)
        unit.gpus.update(server=server, number=models.F("index"))


class Migration(migrations.Migration):

    dependencies = [("orders", "0005_servers")]

    operations = [migrations.RunPython(add_servers)]
