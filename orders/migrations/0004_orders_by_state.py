from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0004_time_zone_and_second_factor"),
        ("orders", "0003_stated_limits"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["provisioning", "-created_at"], name="orders_orde_provisi_58c36b_idx"),
        ),
        migrations.AddIndex(
            model_name="order",
            index=models.Index(fields=["payment", "-created_at"], name="orders_orde_payment_94efe1_idx"),
        ),
    ]
