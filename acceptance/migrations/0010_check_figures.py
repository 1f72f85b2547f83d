from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('acceptance', '0009_observed_on_each_server'),
    ]

    operations = [
        migrations.AddField(
            model_name='check',
            name='figure',
            field=models.JSONField(null=True),
        ),
    ]
