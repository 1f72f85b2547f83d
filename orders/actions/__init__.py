"""One function per decision about offers, units and orders, shared by pages, the API and tasks."""

from orders.actions.btcpay_store import connect_btcpay, disconnect_btcpay, take_btcpay_event
from orders.actions.catalogue import add_offer, change_offer, change_ordering_settings
from orders.actions.extensions import (
    cancel_extension,
    confirm_extension_payment,
    grant_extension,
    request_extension,
    signal_extension_payment,
)
from orders.actions.holds import expire_hold, hold_gpus, release_hold
from orders.actions.importing import import_fleet, preview_import
from orders.actions.invoices import decide_invoice, open_invoice
from orders.actions.locks import lock_order, lock_unit
from orders.actions.ordering import assign_owner, confirm_payment, place_order, signal_payment
from orders.actions.provisioning import cancel_order, deliver, end_rental, prepare, replace_host
from orders.actions.quarantining import quarantine, release_from_quarantine
from orders.actions.reclaiming import InspectedGpu, clear_gpus, record_revocation, record_wipe, take_report
from orders.actions.refunds import record_refund
from orders.actions.retiring import bring_back_unit, refuse_retired_unit, retire_unit
from orders.actions.ssh_keys import add_ssh_keys, add_team_keys, confirm_ssh_keys, remove_ssh_key
from orders.actions.units import (
    add_gpu,
    add_server,
    add_unit,
    change_gpu,
    change_server,
    change_unit,
    remove_gpu,
    remove_server,
)
