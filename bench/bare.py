"""The least that DRF needs to list 50 orders: the portal's database and handler, no middleware, sign-in or joins."""

import gc

import django
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.urls import path

from portal import settings as portal

settings.configure(
    **{name: getattr(portal, name) for name in dir(portal) if name.isupper()}
    | {
        "ROOT_URLCONF": __name__,
        "REST_FRAMEWORK": {
            "DEFAULT_AUTHENTICATION_CLASSES": [],
            "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
        },
    }
)
django.setup()
settings.MIDDLEWARE = []  # only now, since allauth refuses to load without its own

from rest_framework import generics, serializers  # noqa: E402

from orders.models import Order  # noqa: E402


class Row(serializers.ModelSerializer):
    class Meta:
        model = Order
        fields = "__all__"


rows = generics.ListAPIView.as_view(queryset=Order.objects.order_by("-created_at")[:50], serializer_class=Row)
urlpatterns = [path("orders/", rows)]
application = ASGIHandler()
gc.freeze()
