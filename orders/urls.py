from typing import Any

from django.urls import URLPattern, path

from orders.api import catalogue as catalogue_api
from orders.api import importing as importing_api
from orders.api import ordering as ordering_api
from orders.api import reclaims as reclaims_api
from orders.api import rentals as rentals_api
from orders.api import team_keys as team_keys_api
from orders.sockets import OrderSocket
from orders.views import catalogue, extensions, importing, ordering, provisioning, reclaims, servers, ssh_keys

ORDER = "orders/<str:reference>"
EXTENSION = f"{ORDER}/extensions/<uuid:extension_id>"
TEAM_KEYS = "teams/<uuid:team_id>/ssh-keys"
RECLAIM = "reclaims/<uuid:reclaim_id>"

pages: list[URLPattern] = [
    path("offers/", catalogue.offers, name="offers"),
    path("offers/add/", catalogue.add_offer, name="offer-add"),
    path("offers/<uuid:offer_id>/", catalogue.offer, name="offer"),
    path("offers/<uuid:offer_id>/edit/", catalogue.change_offer, name="offer-edit"),
    path("offers/<uuid:offer_id>/order/", ordering.place_order, name="offer-order"),
    path("units/", catalogue.units, name="units"),
    path("units/add/", catalogue.add_unit, name="unit-add"),
    path("units/<uuid:unit_id>/", catalogue.unit, name="unit"),
    path("units/<uuid:unit_id>/edit/", catalogue.change_unit, name="unit-edit"),
    path("units/<uuid:unit_id>/retire/", catalogue.retire_unit, name="unit-retire"),
    path("units/<uuid:unit_id>/bring-back/", catalogue.bring_back_unit, name="unit-bring-back"),
    path("units/<uuid:unit_id>/servers/add/", servers.add, name="server-add"),
    path("servers/<uuid:server_id>/edit/", servers.change, name="server-edit"),
    path("servers/<uuid:server_id>/remove/", servers.remove, name="server-remove"),
    path("units/<uuid:unit_id>/gpus/add/", catalogue.add_gpu, name="gpu-add"),
    path("gpus/<uuid:gpu_id>/edit/", catalogue.change_gpu, name="gpu-edit"),
    path("gpus/<uuid:gpu_id>/remove/", catalogue.remove_gpu, name="gpu-remove"),
    path("orders/", ordering.orders, name="orders"),
    path(f"{ORDER}/", ordering.order, name="order"),
    path(f"{ORDER}/history/", ordering.history, name="order-history"),
    path(f"{ORDER}/signal-payment/", ordering.signal_payment, name="order-signal-payment"),
    path(f"{ORDER}/confirm-payment/", ordering.confirm_payment, name="order-confirm-payment"),
    path(f"{ORDER}/acceptance-owner/", ordering.assign_owner, {"role": "acceptance"}, name="order-acceptance-owner"),
    path(f"{ORDER}/switch-owner/", ordering.assign_owner, {"role": "switch"}, name="order-switch-owner"),
    path(f"{ORDER}/renew/", ordering.renew, name="order-renew"),
    path(f"{ORDER}/cancel/", ordering.cancel, name="order-cancel"),
    path(f"{ORDER}/prepare/", provisioning.prepare, name="order-prepare"),
    path(f"{ORDER}/deliver/", provisioning.deliver, name="order-deliver"),
    path(f"{ORDER}/replace-host/", provisioning.replace_host, name="order-replace-host"),
    path(f"{ORDER}/end/", provisioning.end, name="order-end"),
    path(f"{ORDER}/release-hold/", provisioning.release_hold, name="order-release-hold"),
    path(f"{ORDER}/extend/", extensions.extend, name="order-extend"),
    path(f"{EXTENSION}/signal-payment/", extensions.signal_payment, name="extension-signal-payment"),
    path(f"{EXTENSION}/confirm-payment/", extensions.confirm_payment, name="extension-confirm-payment"),
    path(f"{EXTENSION}/grant/", extensions.grant, name="extension-grant"),
    path(f"{EXTENSION}/cancel/", extensions.cancel, name="extension-cancel"),
    path(f"{TEAM_KEYS}/", ssh_keys.team_keys, name="team-keys"),
    path(f"{TEAM_KEYS}/add/", ssh_keys.add_to_team, name="team-keys-add"),
    path(f"{TEAM_KEYS}/<uuid:team_key_id>/remove/", ssh_keys.remove_from_team, name="team-key-remove"),
    path(f"{ORDER}/ssh-keys/add/", ssh_keys.add, name="ssh-keys-add"),
    path(f"{ORDER}/ssh-keys/<uuid:ssh_key_id>/remove/", ssh_keys.remove, name="ssh-key-remove"),
    path(f"{ORDER}/confirm-ssh-keys/", ssh_keys.confirm, name="order-confirm-ssh-keys"),
    path("ordering-settings/", catalogue.ordering_settings, name="ordering-settings"),
    path("units/import/", importing.import_fleet, name="units-import"),
    path("units/import/sample/", importing.sample, name="units-import-sample"),
    path("units/<uuid:unit_id>/quarantine/", reclaims.quarantine, name="unit-quarantine"),
    path("units/<uuid:unit_id>/release/", reclaims.release, name="unit-release"),
    path("reclaims/", reclaims.reclaims, name="reclaims"),
    path(f"{RECLAIM}/", reclaims.reclaim, name="reclaim"),
    path(f"{RECLAIM}/revoke-access/", reclaims.revoke_access, name="reclaim-revoke-access"),
    path(f"{RECLAIM}/record-wipe/", reclaims.record_wipe, name="reclaim-record-wipe"),
    path(f"{RECLAIM}/clear-gpus/", reclaims.clear_gpus, name="reclaim-clear-gpus"),
]
api: list[URLPattern] = [
    path("offers/", catalogue_api.Offers.as_view(), name="offers"),
    path("offers/<uuid:offer_id>/", catalogue_api.OneOffer.as_view(), name="offer"),
    path("offers/<uuid:offer_id>/history/", catalogue_api.OfferHistory.as_view(), name="offer-history"),
    path("gpu-models/", catalogue_api.GpuModels.as_view(), name="gpu-models"),
    path("units/", catalogue_api.Units.as_view(), name="units"),
    path("units/<uuid:unit_id>/", catalogue_api.OneUnit.as_view(), name="unit"),
    path("units/<uuid:unit_id>/history/", catalogue_api.UnitHistory.as_view(), name="unit-history"),
    path("units/<uuid:unit_id>/retire/", catalogue_api.RetireUnit.as_view(), name="unit-retire"),
    path("units/<uuid:unit_id>/bring-back/", catalogue_api.BringBackUnit.as_view(), name="unit-bring-back"),
    path("units/<uuid:unit_id>/servers/", catalogue_api.UnitServers.as_view(), name="unit-servers"),
    path("servers/<uuid:server_id>/", catalogue_api.OneServer.as_view(), name="server"),
    path("units/<uuid:unit_id>/gpus/", catalogue_api.UnitGpus.as_view(), name="unit-gpus"),
    path("gpus/<uuid:gpu_id>/", catalogue_api.OneGpu.as_view(), name="gpu"),
    path("orders/", ordering_api.Orders.as_view(), name="orders"),
    path(f"{ORDER}/", ordering_api.OneOrder.as_view(), name="order"),
    path(f"{ORDER}/history/", ordering_api.OrderHistory.as_view(), name="order-history"),
    path(f"{ORDER}/deliveries/", ordering_api.Deliveries.as_view(), name="order-deliveries"),
    path(f"{ORDER}/signal-payment/", ordering_api.SignalPayment.as_view(), name="order-signal-payment"),
    path(f"{ORDER}/confirm-payment/", ordering_api.ConfirmPayment.as_view(), name="order-confirm-payment"),
    path(f"{ORDER}/assign-owner/", ordering_api.AssignOwner.as_view(), name="order-assign-owner"),
    path(f"{ORDER}/prepare/", ordering_api.Prepare.as_view(), name="order-prepare"),
    path(f"{ORDER}/deliver/", ordering_api.Deliver.as_view(), name="order-deliver"),
    path(f"{ORDER}/replace-host/", ordering_api.ReplaceHost.as_view(), name="order-replace-host"),
    path(f"{ORDER}/end/", ordering_api.End.as_view(), name="order-end"),
    path(f"{ORDER}/cancel/", ordering_api.Cancel.as_view(), name="order-cancel"),
    path(f"{ORDER}/release-hold/", ordering_api.ReleaseHold.as_view(), name="order-release-hold"),
    path(f"{ORDER}/extensions/", rentals_api.Extensions.as_view(), name="extensions"),
    path(f"{EXTENSION}/signal-payment/", rentals_api.signal_extension_payment, name="extension-signal-payment"),
    path(f"{EXTENSION}/confirm-payment/", rentals_api.confirm_extension_payment, name="extension-confirm-payment"),
    path(f"{EXTENSION}/grant/", rentals_api.grant_extension, name="extension-grant"),
    path(f"{EXTENSION}/cancel/", rentals_api.cancel_extension, name="extension-cancel"),
    path(f"{TEAM_KEYS}/", team_keys_api.TeamKeys.as_view(), name="team-keys"),
    path(f"{TEAM_KEYS}/<uuid:team_key_id>/", team_keys_api.OneTeamKey.as_view(), name="team-key"),
    path(f"{ORDER}/ssh-keys/", rentals_api.SshKeys.as_view(), name="ssh-keys"),
    path(f"{ORDER}/ssh-keys/<uuid:ssh_key_id>/", rentals_api.OneSshKey.as_view(), name="ssh-key"),
    path(f"{ORDER}/confirm-ssh-keys/", rentals_api.ConfirmSshKeys.as_view(), name="order-confirm-ssh-keys"),
    path("ordering-settings/", rentals_api.Settings.as_view(), name="ordering-settings"),
    path("ordering-settings/history/", rentals_api.SettingsHistory.as_view(), name="ordering-settings-history"),
    path("units/import/", importing_api.ImportFleet.as_view(), name="units-import"),
    path("units/import/preview/", importing_api.Preview.as_view(), name="units-import-preview"),
    path("units/import/sample/", importing_api.Sample.as_view(), name="units-import-sample"),
    path("units/<uuid:unit_id>/quarantine/", reclaims_api.Quarantine.as_view(), name="unit-quarantine"),
    path("units/<uuid:unit_id>/release/", reclaims_api.Release.as_view(), name="unit-release"),
    path("reclaims/", reclaims_api.Reclaims.as_view(), name="reclaims"),
    path(f"{RECLAIM}/", reclaims_api.OneReclaim.as_view(), name="reclaim"),
    path(f"{RECLAIM}/revoke-access/", reclaims_api.RevokeAccess.as_view(), name="reclaim-revoke-access"),
    path(f"{RECLAIM}/record-wipe/", reclaims_api.RecordWipe.as_view(), name="reclaim-record-wipe"),
    path(f"{RECLAIM}/clear-gpus/", reclaims_api.ClearGpus.as_view(), name="reclaim-clear-gpus"),
]
_order_socket: Any = OrderSocket.as_asgi()
sockets: list[URLPattern] = [path(f"ws/{ORDER}/", _order_socket, name="order-socket")]
