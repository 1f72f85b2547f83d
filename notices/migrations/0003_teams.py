from django.db import migrations


class Migration(migrations.Migration):

    dependencies = [
        ('notices', '0002_item_barred'),
    ]

    operations = [
        migrations.RenameField(
            model_name='item',
            old_name='tenant',
            new_name='team',
        ),
        migrations.RenameField(
            model_name='webhook',
            old_name='tenant',
            new_name='team',
        ),
    ]
