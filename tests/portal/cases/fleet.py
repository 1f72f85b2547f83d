STAFF = "fleet fleet-gpus card api:fleet api:fleet-gpus api:card"


def values(rental, world):
    from orders.models import Gpu

    return {"cards/uuid": Gpu.objects.exclude(uuid="").first().uuid}
