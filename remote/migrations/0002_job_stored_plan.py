from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("remote", "0001_initial")]

    operations = [migrations.AddField(model_name="job", name="stored_plan", field=models.JSONField(default=list))]
