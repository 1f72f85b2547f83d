"""The least that lists 50 orders, by DRF and as a page: the portal's database, no middleware, sign-in or joins."""

import gc

import django
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest, HttpResponse
from django.template import Context, Template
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
TABLE = Template(
    """<table>{% for order in orders %}<tr><td>{{ order.code }}</td><td>{{ order.payment }}</td>
    <td>{{ order.provisioning }}</td><td>{{ order.created_at }}</td></tr>{% endfor %}</table>"""
)


def page(request: HttpRequest) -> HttpResponse:
    return HttpResponse(TABLE.render(Context({"orders": Order.objects.order_by("-created_at")[:50]})))


urlpatterns = [path("orders/", rows), path("page/", page)]
application = ASGIHandler()
gc.freeze()
