from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('accounts', '0001_initial'),
        ('notices', '0003_teams'),
        ('orders', '0001_initial'),
        ('remote', '0003_teams'),
    ]

    operations = [
        migrations.RenameModel(
            old_name='Tenant',
            new_name='Team',
        ),
        migrations.RemoveConstraint(
            model_name='membership',
            name='member_once',
        ),
        migrations.RemoveIndex(
            model_name='historyentry',
            name='accounts_hi_tenant__a38f88_idx',
        ),
        migrations.RenameField(
            model_name='historyentry',
            old_name='tenant',
            new_name='team',
        ),
        migrations.RenameField(
            model_name='invitation',
            old_name='tenant',
            new_name='team',
        ),
        migrations.RenameField(
            model_name='membership',
            old_name='tenant',
            new_name='team',
        ),
        migrations.AddIndex(
            model_name='historyentry',
            index=models.Index(fields=['team', '-created_at'], name='accounts_hi_team_id_aae895_idx'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(fields=('user', 'team'), name='member_once'),
        ),
    ]
