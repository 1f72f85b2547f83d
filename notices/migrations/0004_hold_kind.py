from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('notices', '0003_teams'),
    ]

    operations = [
        migrations.AlterField(
            model_name='item',
            name='kind',
            field=models.CharField(choices=[('unreachable', 'Unreachable hosts'), ('retrieval', 'Results to retrieve'), ('rollback', 'Rollback requests'), ('question', 'Scope questions'), ('payment', 'Payments to confirm'), ('delivery', 'Orders to deliver'), ('extension', 'Extensions to grant'), ('ssh_keys', 'SSH keys to install'), ('adoption', 'Adoptions to decide'), ('stale', 'Stale acceptances'), ('missing', 'Missing items and failed checks'), ('review', 'Reviews'), ('loosened', 'Loosened criteria'), ('gap', 'Gaps to sign'), ('acceptance', 'Runs to accept'), ('launch', 'Launch questions'), ('unpaid', 'Payments to make'), ('reclaim', 'GPUs to reclaim'), ('quarantine', 'GPUs in quarantine'), ('ending', 'Rentals about to end'), ('hold', 'Holds that ended')], max_length=20),
        ),
        migrations.AlterField(
            model_name='mutedkind',
            name='kind',
            field=models.CharField(choices=[('unreachable', 'Unreachable hosts'), ('retrieval', 'Results to retrieve'), ('rollback', 'Rollback requests'), ('question', 'Scope questions'), ('payment', 'Payments to confirm'), ('delivery', 'Orders to deliver'), ('extension', 'Extensions to grant'), ('ssh_keys', 'SSH keys to install'), ('adoption', 'Adoptions to decide'), ('stale', 'Stale acceptances'), ('missing', 'Missing items and failed checks'), ('review', 'Reviews'), ('loosened', 'Loosened criteria'), ('gap', 'Gaps to sign'), ('acceptance', 'Runs to accept'), ('launch', 'Launch questions'), ('unpaid', 'Payments to make'), ('reclaim', 'GPUs to reclaim'), ('quarantine', 'GPUs in quarantine'), ('ending', 'Rentals about to end'), ('hold', 'Holds that ended')], max_length=20),
        ),
    ]
