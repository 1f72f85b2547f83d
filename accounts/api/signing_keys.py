"""Calls on the keys that sign records and reports."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.api.base import ApiView
from accounts.signing import rotate_key, signing_keys


class SigningKeySerializer(serializers.Serializer):
    key_id = serializers.CharField(help_text="As `keyid` in a record's signatures.")
    number = serializers.IntegerField()
    public_key_pem = serializers.CharField()
    current = serializers.BooleanField(help_text="Whether new records are signed with it.")
    created_at = serializers.DateTimeField()
    retired_at = serializers.DateTimeField(allow_null=True)


class SigningKeys(ApiView):
    permission_classes = [AllowAny]  # whoever is handed a record may have no account
    page_order = ("-number",)

    @extend_schema(summary="List the public keys, retired ones included", responses=SigningKeySerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(SigningKeySerializer, signing_keys())


class RotateSigningKey(ApiView):
    @extend_schema(summary="Replace the signing key (operations)", request=None, responses={201: SigningKeySerializer})
    def post(self, request: Request) -> Response:
        return self.one(SigningKeySerializer, rotate_key(actor=self.actor), status=201)
