from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('remote', '0002_job_stored_plan'),
    ]

    operations = [
        migrations.RenameField(
            model_name='attachment',
            old_name='tenant',
            new_name='team',
        ),
        migrations.RenameField(
            model_name='event',
            old_name='tenant',
            new_name='team',
        ),
        migrations.RenameField(
            model_name='job',
            old_name='tenant',
            new_name='team',
        ),
    ]
