import django.utils.timezone
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0002_teams'),
    ]

    operations = [
        migrations.AddField(
            model_name='invitation',
            name='emailed',
            field=models.BooleanField(editable=False, null=True),
        ),
        migrations.CreateModel(
            name='SentForm',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now, editable=False)),
                ('fingerprint', models.CharField(max_length=64, unique=True)),
                ('status', models.PositiveSmallIntegerField(null=True)),
                ('location', models.TextField(blank=True)),
            ],
            options={
                'indexes': [models.Index(fields=['created_at'], name='accounts_se_created_e5651b_idx')],
            },
        ),
    ]
