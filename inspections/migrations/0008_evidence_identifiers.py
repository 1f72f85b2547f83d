from contextlib import suppress

from django.db import migrations, models


def read_open_drafts(apps, schema_editor):
    """An issued report has its GPUs in rows of their own, and its evidence never changes."""
    from inspections import readers
    from inspections.observations import identifiers_in

    for row in apps.get_model("inspections", "Evidence").objects.filter(inspection__report=None):
        # Only search needs this, so no unreadable file may stop an upgrade.
        identifiers = ""
        with suppress(Exception), row.file.open() as file:
            identifiers = identifiers_in(readers.read(file.read()))
        type(row).objects.filter(pk=row.pk).update(identifiers=identifiers)


class Migration(migrations.Migration):
    dependencies = [("inspections", "0007_tests_between_servers")]

    operations = [
        migrations.AddField("evidence", "identifiers", models.TextField(blank=True)),
        migrations.RunPython(read_open_drafts, migrations.RunPython.noop),
    ]
