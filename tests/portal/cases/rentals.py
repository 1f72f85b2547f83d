"""Holds, extensions, SSH keys, reclaims and imports."""

OWNED = """
order-release-hold order-extend extension-signal-payment extension-confirm-payment extension-grant extension-cancel
ssh-keys-add ssh-key-remove order-confirm-ssh-keys
api:order-release-hold api:extensions api:extension-signal-payment api:extension-confirm-payment api:extension-grant
api:extension-cancel api:ssh-keys api:ssh-key api:order-confirm-ssh-keys
"""

STAFF = """
ordering-settings units-import units-import-sample unit-quarantine unit-release
reclaims reclaim reclaim-revoke-access reclaim-record-wipe reclaim-clear-gpus
api:ordering-settings api:ordering-settings-history api:units-import api:units-import-preview api:units-import-sample
api:unit-quarantine api:unit-release
api:reclaims api:reclaim api:reclaim-revoke-access api:reclaim-record-wipe api:reclaim-clear-gpus
"""


def values(rental, world):
    from orders import actions
    from orders.models import Reclaim

    order, customer = rental.order, rental.cast.customer
    [key] = actions.add_ssh_keys(actor=customer, order=order, keys=rental.server.host_key)
    return {
        "extension_id": actions.request_extension(actor=customer, order=order, days=3).pk,
        "ssh_key_id": key.pk,
        "reclaim_id": Reclaim.objects.filter(delivery__order=order).first().pk,
    }
