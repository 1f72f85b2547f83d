"""Calls on offers, units, servers and GPUs."""

from uuid import UUID

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.api.serializers import HistoryEntrySerializer
from accounts.models import HistoryEntry, StaffRole
from accounts.roles import require_staff
from orders import actions
from orders.api.serializers import (
    GpuModelListSerializer,
    GpuSerializer,
    NewServerSerializer,
    NewUnitSerializer,
    OfferSerializer,
    ServerSerializer,
    UnitSerializer,
)
from orders.gpu_models import KNOWN_MODELS
from orders.listings import OfferFilter, UnitFilter, provider_history, servers_of, units_of
from orders.models import Gpu, Offer, Server, Unit
from remote.api import RetirementSerializer


class OfferView(ApiView):
    queryset = Offer.objects.none()

    def offers(self) -> QuerySet[Offer]:
        return Offer.objects.visible_to(self.actor).with_simulated()


class Offers(OfferView):
    filterset_class = OfferFilter

    @extend_schema(summary="List offers", responses=OfferSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(OfferSerializer, self.offers())

    @extend_schema(summary="Add an offer (staff)", request=OfferSerializer, responses={201: OfferSerializer})
    def post(self, request: Request) -> Response:
        require_staff(self.actor, StaffRole.OPERATIONS, StaffRole.BILLING)
        offer = actions.add_offer(actor=self.actor, **self.body(OfferSerializer))
        return self.one(OfferSerializer, self.offers().get(pk=offer.pk), 201)


class OneOffer(OfferView):
    @extend_schema(summary="Read an offer", responses=OfferSerializer)
    def get(self, request: Request, offer_id: UUID) -> Response:
        return self.one(OfferSerializer, get_object_or_404(self.offers(), pk=offer_id))

    @extend_schema(summary="Change an offer (staff)", request=OfferSerializer, responses=OfferSerializer)
    def patch(self, request: Request, offer_id: UUID) -> Response:
        require_staff(self.actor, StaffRole.OPERATIONS, StaffRole.BILLING)
        offer = get_object_or_404(Offer, pk=offer_id)
        actions.change_offer(actor=self.actor, offer=offer, **self.body(OfferSerializer, partial=True))
        return self.get(request, offer_id)


class OfferHistory(ApiView):
    queryset = HistoryEntry.objects.none()

    @extend_schema(summary="An offer's history (staff)", responses=HistoryEntrySerializer(many=True))
    def get(self, request: Request, offer_id: UUID) -> Response:
        require_staff(self.actor)
        return self.page(HistoryEntrySerializer, provider_history(get_object_or_404(Offer, pk=offer_id)))


class GpuModels(ApiView):
    @extend_schema(summary="GPU models that an offer can start from", tags=["offers"], responses=GpuModelListSerializer)
    def get(self, request: Request) -> Response:
        return self.one(GpuModelListSerializer, {"results": KNOWN_MODELS, "next": None})


class UnitView(ApiView):
    queryset = Unit.objects.none()

    def units(self) -> QuerySet[Unit]:
        return units_of(self.actor)


class Units(UnitView):
    filterset_class = UnitFilter
    filters_unasked = True

    @extend_schema(summary="List units (staff)", responses=UnitSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(UnitSerializer, self.units())

    @extend_schema(summary="Add a unit (operations)", request=NewUnitSerializer, responses={201: UnitSerializer})
    def post(self, request: Request) -> Response:
        require_staff(self.actor, StaffRole.OPERATIONS)
        unit = actions.add_unit(actor=self.actor, **self.body(NewUnitSerializer))
        return self.one(UnitSerializer, self.units().get(pk=unit.pk), 201)


class OneUnit(UnitView):
    @extend_schema(summary="Read a unit (staff)", responses=UnitSerializer)
    def get(self, request: Request, unit_id: UUID) -> Response:
        return self.one(UnitSerializer, get_object_or_404(self.units(), pk=unit_id))

    @extend_schema(summary="Change a unit (operations)", request=UnitSerializer, responses=UnitSerializer)
    def patch(self, request: Request, unit_id: UUID) -> Response:
        require_staff(self.actor, StaffRole.OPERATIONS)
        unit = get_object_or_404(Unit, pk=unit_id)
        actions.change_unit(actor=self.actor, unit=unit, **self.body(UnitSerializer, partial=True))
        return self.get(request, unit_id)


class RetireUnit(UnitView):
    @extend_schema(summary="Retire a unit (operations)", request=RetirementSerializer, responses={201: UnitSerializer})
    def post(self, request: Request, unit_id: UUID) -> Response:
        """Its inspection hosts are retired with it, unless something else uses them."""
        require_staff(self.actor, StaffRole.OPERATIONS)
        unit = get_object_or_404(Unit, pk=unit_id)
        actions.retire_unit(actor=self.actor, unit=unit, **self.body(RetirementSerializer))
        return self.one(UnitSerializer, self.units().get(pk=unit_id), 201)


class BringBackUnit(UnitView):
    @extend_schema(summary="Bring a retired unit back (operations)", request=None, responses={201: UnitSerializer})
    def post(self, request: Request, unit_id: UUID) -> Response:
        """Its inspection hosts come back with it."""
        require_staff(self.actor, StaffRole.OPERATIONS)
        actions.bring_back_unit(actor=self.actor, unit=get_object_or_404(Unit, pk=unit_id))
        return self.one(UnitSerializer, self.units().get(pk=unit_id), 201)


class UnitHistory(ApiView):
    queryset = HistoryEntry.objects.none()

    @extend_schema(summary="A unit's history (staff)", responses=HistoryEntrySerializer(many=True))
    def get(self, request: Request, unit_id: UUID) -> Response:
        unit = get_object_or_404(units_of(self.actor), pk=unit_id)
        return self.page(HistoryEntrySerializer, provider_history(unit))


class UnitGpus(ApiView):
    @extend_schema(summary="Add a GPU (operations)", request=GpuSerializer, responses={201: GpuSerializer})
    def post(self, request: Request, unit_id: UUID) -> Response:
        require_staff(self.actor, StaffRole.OPERATIONS)
        unit = get_object_or_404(Unit, pk=unit_id)
        gpu = actions.add_gpu(actor=self.actor, unit=unit, **self.body(GpuSerializer))
        return self.one(GpuSerializer, gpu, 201)


class UnitServers(ApiView):
    queryset = Server.objects.none()

    @extend_schema(summary="List a unit's servers (staff)", responses=ServerSerializer(many=True))
    def get(self, request: Request, unit_id: UUID) -> Response:
        servers = servers_of(self.actor).filter(unit=get_object_or_404(Unit, pk=unit_id))
        return Response({"results": ServerSerializer(servers, many=True).data, "next": None})

    @extend_schema(summary="Add a server (operations)", request=NewServerSerializer, responses={201: ServerSerializer})
    def post(self, request: Request, unit_id: UUID) -> Response:
        """A unit that was added as one machine gives the server its GPUs: those named, or else those with no UUID."""
        require_staff(self.actor, StaffRole.OPERATIONS)
        unit = get_object_or_404(Unit, pk=unit_id)
        server = actions.add_server(actor=self.actor, unit=unit, **self.body(NewServerSerializer))
        return self.one(ServerSerializer, servers_of(self.actor).get(pk=server.pk), 201)


@extend_schema(tags=["units"])
class OneServer(ApiView):
    def server(self, server_id: UUID) -> Server:
        require_staff(self.actor, StaffRole.OPERATIONS)
        return get_object_or_404(servers_of(self.actor), pk=server_id)

    @extend_schema(summary="Change a server (operations)", request=ServerSerializer, responses=ServerSerializer)
    def patch(self, request: Request, server_id: UUID) -> Response:
        server = self.server(server_id)
        actions.change_server(actor=self.actor, server=server, **self.body(ServerSerializer, partial=True))
        return self.one(ServerSerializer, self.server(server_id))

    @extend_schema(summary="Remove a server with no history, and its GPUs (operations)", responses={204: None})
    def delete(self, request: Request, server_id: UUID) -> Response:
        actions.remove_server(actor=self.actor, server=self.server(server_id))
        return Response(status=204)


@extend_schema(tags=["units"])
class OneGpu(ApiView):
    def gpu(self, gpu_id: UUID) -> Gpu:
        require_staff(self.actor, StaffRole.OPERATIONS)
        return get_object_or_404(Gpu, pk=gpu_id)

    @extend_schema(summary="Change a GPU (operations)", request=GpuSerializer, responses=GpuSerializer)
    def patch(self, request: Request, gpu_id: UUID) -> Response:
        gpu = actions.change_gpu(actor=self.actor, gpu=self.gpu(gpu_id), **self.body(GpuSerializer, partial=True))
        return self.one(GpuSerializer, gpu)

    @extend_schema(summary="Remove a GPU that was never allocated (operations)", responses={204: None})
    def delete(self, request: Request, gpu_id: UUID) -> Response:
        actions.remove_gpu(actor=self.actor, gpu=self.gpu(gpu_id))
        return Response(status=204)
