from typing import Any

from django.urls import URLPattern, path

from orders.api import catalogue as catalogue_api
from orders.api import ordering as ordering_api
from orders.sockets import OrderSocket
from orders.views import catalogue, ordering, provisioning

ORDER = "orders/<str:reference>"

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
]
api: list[URLPattern] = [
    path("offers/", catalogue_api.Offers.as_view(), name="offers"),
    path("offers/<uuid:offer_id>/", catalogue_api.OneOffer.as_view(), name="offer"),
    path("offers/<uuid:offer_id>/history/", catalogue_api.OfferHistory.as_view(), name="offer-history"),
    path("gpu-models/", catalogue_api.GpuModels.as_view(), name="gpu-models"),
    path("units/", catalogue_api.Units.as_view(), name="units"),
    path("units/<uuid:unit_id>/", catalogue_api.OneUnit.as_view(), name="unit"),
    path("units/<uuid:unit_id>/history/", catalogue_api.UnitHistory.as_view(), name="unit-history"),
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
]
_order_socket: Any = OrderSocket.as_asgi()
sockets: list[URLPattern] = [path(f"ws/{ORDER}/", _order_socket, name="order-socket")]
