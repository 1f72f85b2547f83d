from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_signing_keys")]

    operations = [
        migrations.AddField(model_name="user", name="time_zone", field=models.CharField(blank=True, max_length=64)),
        migrations.AddField(
            model_name="user", name="second_factor_since", field=models.DateTimeField(editable=False, null=True)
        ),
    ]
