from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('notices', '0010_old_secret'),
    ]

    operations = [
        migrations.AlterField(
            model_name='item',
            name='kind',
            field=models.CharField(choices=[('unreachable', 'Unreachable hosts'), ('fault', 'Faults in rented GPUs'), ('own_fault', 'Faults in your GPUs'), ('script', 'Provisioning that failed'), ('retrieval', 'Results to retrieve'), ('rollback', 'Rollback requests'), ('question', 'Questions from customers'), ('payment', 'Payments to confirm'), ('invoice', 'Invoices to decide'), ('refund', 'Refunds to make'), ('delivery', 'Orders to deliver'), ('extension', 'Extensions to grant'), ('ssh_keys', 'SSH keys to install'), ('adoption', 'Adoptions to decide'), ('stale', 'Stale acceptances'), ('missing', 'Missing items and failed checks'), ('review', 'Reviews'), ('loosened', 'Loosened criteria'), ('gap', 'Gaps to sign'), ('acceptance', 'Runs to accept'), ('launch', 'Launch questions'), ('unpaid', 'Payments to make'), ('reclaim', 'GPUs to reclaim'), ('quarantine', 'GPUs in quarantine'), ('inspection', 'Inspections to read'), ('ending', 'Rentals about to end'), ('hold', 'Holds that ended'), ('enrolled', 'New machines to confirm'), ('ordered', 'Orders placed'), ('paid', 'Payments confirmed'), ('delivered', 'Hosts delivered'), ('host_replaced', 'Hosts replaced'), ('extended', 'Rentals extended'), ('ended_early', 'Early ends'), ('data_kept', 'Data kept')], max_length=20),
        ),
        migrations.AlterField(
            model_name='mutedkind',
            name='kind',
            field=models.CharField(choices=[('unreachable', 'Unreachable hosts'), ('fault', 'Faults in rented GPUs'), ('own_fault', 'Faults in your GPUs'), ('script', 'Provisioning that failed'), ('retrieval', 'Results to retrieve'), ('rollback', 'Rollback requests'), ('question', 'Questions from customers'), ('payment', 'Payments to confirm'), ('invoice', 'Invoices to decide'), ('refund', 'Refunds to make'), ('delivery', 'Orders to deliver'), ('extension', 'Extensions to grant'), ('ssh_keys', 'SSH keys to install'), ('adoption', 'Adoptions to decide'), ('stale', 'Stale acceptances'), ('missing', 'Missing items and failed checks'), ('review', 'Reviews'), ('loosened', 'Loosened criteria'), ('gap', 'Gaps to sign'), ('acceptance', 'Runs to accept'), ('launch', 'Launch questions'), ('unpaid', 'Payments to make'), ('reclaim', 'GPUs to reclaim'), ('quarantine', 'GPUs in quarantine'), ('inspection', 'Inspections to read'), ('ending', 'Rentals about to end'), ('hold', 'Holds that ended'), ('enrolled', 'New machines to confirm'), ('ordered', 'Orders placed'), ('paid', 'Payments confirmed'), ('delivered', 'Hosts delivered'), ('host_replaced', 'Hosts replaced'), ('extended', 'Rentals extended'), ('ended_early', 'Early ends'), ('data_kept', 'Data kept')], max_length=20),
        ),
    ]
