"""Every app lists its `pages`, `api` calls and `sockets`; this puts them under one roof."""

from django.urls import include, path, re_path
from drf_spectacular.views import SpectacularJSONAPIView

import acceptance.urls
import accounts.urls
import inspections.urls
import notices.urls
import orders.urls
import provisioning.urls
import remote.urls
from accounts.sign_in import single_sign_on
from portal.demo.people import sign_in
from portal.web import views

APPS = (accounts.urls, remote.urls, orders.urls, inspections.urls, acceptance.urls, provisioning.urls, notices.urls)

api = [
    *(route for app in APPS for route in app.api),
    path("schema/", SpectacularJSONAPIView.as_view(authentication_classes=[]), name="schema"),
]
urlpatterns = [
    path("", views.home, name="home"),
    path("demo/sign-in/<str:signed>/", sign_in, name="demo-sign-in"),
    path("accounts/", include("allauth.account.urls")),
    path("accounts/2fa/", include("allauth.mfa.urls")),
    path("accounts/providers/", include("allauth.socialaccount.urls")),
    path("accounts/oidc/<slug:provider_id>/login/", single_sign_on.login, name="openid_connect_login"),
    path("accounts/oidc/<slug:provider_id>/login/callback/", single_sign_on.callback, name="openid_connect_callback"),
    path("api/", views.api_reference, name="api-reference"),
    path("api/v1/", include((api, "api"))),
    re_path(r"^api/", views.no_such_call, name="no-such-call"),
    *(route for app in APPS for route in app.pages),
]
sockets = [route for app in APPS for route in app.sockets]
handler500 = views.server_error
