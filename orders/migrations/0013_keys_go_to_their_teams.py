from django.db import migrations

MAX_KEYS = 50
OPEN = ("waiting", "preparing", "delivered")


def give_keys_to_teams(apps, schema_editor):
    """No order's list changes, so an upgrade lets nobody onto a host.

    An older order's keys may have been withdrawn since, and those of someone who left must not come back.
    """
    SshKey, TeamKey = apps.get_model("orders", "SshKey"), apps.get_model("orders", "TeamKey")
    for team in apps.get_model("accounts", "Team").objects.filter(pk__in=SshKey.objects.values("order__team")):
        orders = list(team.orders.filter(provisioning__in=OPEN)) or list(team.orders.order_by("-created_at")[:1])
        working = team.memberships.filter(role__in=("admin", "member"), user__is_active=True).values("user")
        newest_first = SshKey.objects.filter(order__in=orders, added_by__in=working).order_by("-created_at")
        copied = ("key", "comment", "fingerprint", "added_by_id", "created_at")
        keys = {key["fingerprint"]: key for key in newest_first.values(*copied)}
        TeamKey.objects.bulk_create(TeamKey(team=team, **key) for key in list(keys.values())[:MAX_KEYS])


class Migration(migrations.Migration):
    dependencies = [("orders", "0012_team_keys")]

    operations = [migrations.RunPython(give_keys_to_teams, migrations.RunPython.noop)]
