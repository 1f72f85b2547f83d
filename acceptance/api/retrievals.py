"""Final retrievals, and their downloads."""

from typing import Any
from uuid import UUID

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from acceptance import downloads
from acceptance.access import environment_for, retrieval_for
from acceptance.actions import retrievals
from acceptance.actions.runs import cancel
from acceptance.api import serializers as out
from acceptance.status.retrieval import FinalRetrieval
from accounts.api.base import ApiView
from remote.events_api import EventsView
from remote.models import Job


class FolderSerializer(serializers.Serializer):
    folder = serializers.CharField(max_length=1000, help_text="On the host; a relative path starts at `workdir`.")


class ConfirmationSerializer(serializers.Serializer):
    destination = serializers.CharField(max_length=4000, help_text="Where the copy is.")
    sha256 = serializers.CharField(
        max_length=64,
        required=False,
        help_text="For a download: of the lines `SHA-256  path`, one for each file as it arrived, in the listed order.",
    )
    boot_id = serializers.CharField(
        max_length=100,
        required=False,
        allow_blank=True,
        help_text="For a download to Linux: /proc/sys/kernel/random/boot_id. The host's own is refused.",
    )


class ListedFileSerializer(serializers.Serializer):
    path = serializers.CharField(help_text=r"A backslash is doubled, and a byte that is not text is written `\xNN`.")
    size = serializers.IntegerField()
    sha256 = serializers.CharField()


class ListedFilesSerializer(serializers.Serializer):
    files = ListedFileSerializer(many=True)


class StartSerializer(serializers.Serializer):
    start = serializers.IntegerField(min_value=0, max_value=2**63 - 1, default=0, help_text="The first byte to send.")


class PlanRetrieval(ApiView):
    @extend_schema(request=FolderSerializer, responses={201: out.FinalRetrievalSerializer})
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Name the folder that must be off the host before the rental ends."""
        environment = environment_for(self.actor, reference, name)
        retrievals.plan_retrieval(actor=self.actor, environment=environment, **self.body(FolderSerializer))
        return self.one(out.FinalRetrievalSerializer, FinalRetrieval.of(environment), 201)


class Retrievals(ApiView):
    @extend_schema(request=None, responses={201: out.RetrievalSerializer})
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Export the planned folder and verify it from its destination."""
        retrieval = retrievals.start_retrieval(
            actor=self.actor, environment=environment_for(self.actor, reference, name)
        )
        return self.one(out.RetrievalSerializer, retrieval, 201)


class OneRetrieval(ApiView):
    @extend_schema(responses=out.RetrievalSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """A final retrieval with its checks."""
        return self.one(out.RetrievalSerializer, retrieval_for(self.actor, pk))


class RetrievalEvents(EventsView):
    def job_for(self, **route: Any) -> Job:
        return retrieval_for(self.actor, route["pk"]).job


class CancelRetrieval(ApiView):
    @extend_schema(request=None, responses=out.RetrievalSerializer)
    def post(self, request: Request, pk: UUID) -> Response:
        """Ask to cancel a final retrieval."""
        cancel(actor=self.actor, work=retrieval_for(self.actor, pk))
        return self.one(out.RetrievalSerializer, retrieval_for(self.actor, pk))


class StartDownload(ApiView):
    @extend_schema(request=None, responses={201: out.RetrievalSerializer})
    def post(self, request: Request, reference: str, name: str) -> Response:
        """Hash the planned folder on the host, for a download through the portal."""
        environment = environment_for(self.actor, reference, name)
        retrieval = retrievals.start_retrieval(actor=self.actor, environment=environment, download=True)
        return self.one(out.RetrievalSerializer, retrieval, 201)


class Files(ApiView):
    @extend_schema(responses=ListedFilesSerializer)
    def get(self, request: Request, pk: UUID) -> Response:
        """Every file of a download. For the team's members."""
        return self.one(ListedFilesSerializer, {"files": downloads.files(self.actor, retrieval_for(self.actor, pk))})


class Content(ApiView):
    @extend_schema(parameters=[StartSerializer], responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: UUID) -> StreamingHttpResponse:
        """A download's files end to end, in the listed order. After a minute it stops: ask for the rest."""
        retrieval, asked = retrieval_for(self.actor, pk), StartSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        parts = downloads.content(self.actor, retrieval, asked.validated_data["start"])
        headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no", "Content-Disposition": "attachment"}
        return StreamingHttpResponse(parts, content_type="application/octet-stream", headers=headers)


class Confirm(ApiView):
    @extend_schema(request=ConfirmationSerializer, responses={201: out.ReceiptSerializer})
    def post(self, request: Request, pk: UUID) -> Response:
        """Say where the copy is: a member for a download, the acceptance owner for `export.run`."""
        retrieval = retrieval_for(self.actor, pk)
        receipt = retrievals.confirm_retrieval(
            actor=self.actor, retrieval=retrieval, **self.body(ConfirmationSerializer)
        )
        return self.one(out.ReceiptSerializer, receipt, 201)
