"""Offers, units, orders and reclaims."""

from orders import actions
from orders.models import Reclaim

OWNED = """
order-acceptance order-access order-payment order-hardware
order order-history order-signal-payment order-confirm-payment order-acceptance-owner order-switch-owner order-renew
order-cancel order-prepare order-deliver order-replace-host order-end order-release-hold order-extend
extension-signal-payment extension-confirm-payment extension-grant extension-cancel ssh-keys-add ssh-key-remove
order-confirm-ssh-keys order-socket team-keys team-keys-add team-key-remove

api:order api:order-history api:order-deliveries api:order-signal-payment api:order-confirm-payment
api:order-assign-owner api:order-prepare api:order-deliver api:order-replace-host api:order-end api:order-cancel
api:order-release-hold api:extensions api:extension-signal-payment api:extension-confirm-payment api:extension-grant
api:extension-cancel api:ssh-keys api:ssh-key api:order-confirm-ssh-keys api:team-keys api:team-key
"""

STAFF = """
unit-retire unit-bring-back api:unit-retire api:unit-bring-back
offer-add offer-edit units unit-add unit unit-edit gpu-add gpu-edit gpu-remove ordering-settings units-import
units-import-sample unit-quarantine unit-release reclaims reclaim reclaim-revoke-access reclaim-record-wipe
reclaim-clear-gpus server-add server-edit server-remove

api:offer-history api:units api:unit api:unit-history api:unit-gpus api:gpu api:ordering-settings
api:ordering-settings-history api:units-import api:units-import-preview api:units-import-sample api:unit-quarantine
api:unit-release api:reclaims api:reclaim api:reclaim-revoke-access api:reclaim-record-wipe api:reclaim-clear-gpus
api:unit-servers api:server
"""

SHARED = """
offers offer offer-order orders

api:offers api:offer api:gpu-models api:orders
"""


def values(rental, world):
    order, customer = rental.order, rental.cast.customer
    [key] = actions.add_ssh_keys(actor=customer, order=order, keys=rental.server.host_key)
    return {
        "extension_id": actions.request_extension(actor=customer, order=order, days=3).pk,
        "server_id": order.live_delivery().unit.servers.get().pk,
        "ssh_key_id": key.pk,
        "team_key_id": order.team.ssh_keys.get(fingerprint=key.fingerprint).pk,
        "reclaim_id": Reclaim.objects.filter(delivery__order=order).first().pk,
    }
