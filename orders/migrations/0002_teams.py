import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0002_teams'),
        ('orders', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name='order',
            name='orders_orde_tenant__b7367d_idx',
        ),
        migrations.RenameField(
            model_name='order',
            old_name='tenant',
            new_name='team',
        ),
        migrations.AlterField(
            model_name='reclaimedgpu',
            name='reclaim',
            field=models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='gpus', to='orders.reclaim'),
        ),
        migrations.AddIndex(
            model_name='order',
            index=models.Index(fields=['team', '-created_at'], name='orders_orde_team_id_c98e5c_idx'),
        ),
    ]
