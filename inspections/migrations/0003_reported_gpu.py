import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("inspections", "0002_store_plans")]

    operations = [
        migrations.RenameModel("Measurement", "ReportedGpu"),
        migrations.RenameField("reportedgpu", "card", "uuid"),
        migrations.AlterField(
            "reportedgpu",
            "report",
            models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="gpus", to="inspections.report"
            ),
        ),
    ]
