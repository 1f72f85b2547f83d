from django.urls import URLPattern, path

from provisioning import api as calls
from provisioning import views
from provisioning.sockets import LoginJobSocket

LOGIN = "logins/<uuid:login_id>"
JOB = "login-jobs/<uuid:login_job_id>"
OFFER_RULE, UNIT_RULE = "offers/<uuid:offer_id>/provisioning/", "units/<uuid:unit_id>/provisioning/"
PREPARE = "orders/<str:reference>/prepare-by-script/"

pages: list[URLPattern] = [
    path("provisioning/", views.overview, name="provisioning"),
    path("scripts/new/", views.script, name="script-add"),
    path("scripts/<uuid:script_id>/", views.script, name="script"),
    path(OFFER_RULE, views.rule, name="offer-rule"),
    path(UNIT_RULE, views.rule, name="unit-rule"),
    path(PREPARE, views.prepare_by_script, name="order-prepare-by-script"),
    path(f"{LOGIN}/", views.login, name="login"),
    path(f"{LOGIN}/try-again/", views.try_again, name="login-try-again"),
    path(f"{LOGIN}/wipe-now/", views.wipe_now, name="login-wipe-now"),
    path(f"{LOGIN}/take-over/", views.take_over, name="login-take-over"),
]
api: list[URLPattern] = [
    path("scripts/", calls.Scripts.as_view(), name="scripts"),
    path("scripts/<uuid:script_id>/", calls.OneScript.as_view(), name="script"),
    path(OFFER_RULE, calls.ProvisioningRule.as_view(), name="offer-rule"),
    path(UNIT_RULE, calls.ProvisioningRule.as_view(), name="unit-rule"),
    path(PREPARE, calls.PrepareByScript.as_view(), name="order-prepare-by-script"),
    path("logins/", calls.Logins.as_view(), name="logins"),
    path(f"{LOGIN}/", calls.OneLogin.as_view(), name="login"),
    path(f"{LOGIN}/try-again/", calls.TryAgain.as_view(), name="login-try-again"),
    path(f"{LOGIN}/wipe-now/", calls.WipeNow.as_view(), name="login-wipe-now"),
    path(f"{LOGIN}/take-over/", calls.TakeOver.as_view(), name="login-take-over"),
    path(f"{JOB}/events/", calls.LoginJobEvents.as_view(), name="login-job-events"),
]
sockets: list[URLPattern] = [
    path(f"ws/{JOB}/", LoginJobSocket.as_asgi(), name="login-job-socket"),  # type: ignore[arg-type]
]
