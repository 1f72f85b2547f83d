from django.urls import URLPattern, path

from remote import api as calls
from remote import views
from remote.enrolment import api as enrolment_api
from remote.enrolment import views as enrolment
from remote.tunnels import api as tunnels_api
from remote.tunnels import views as tunnels

pages: list[URLPattern] = [
    path("hosts/", views.hosts, name="hosts"),
    path("hosts/new/", views.new_host, name="host-new"),
    path("hosts/enrol/", enrolment.enrol, name="hosts-enrol"),
    path("hosts/enrol.py", enrolment.script, name="host-enrolment-script"),
    path("host-enrolments/new/", enrolment.new, name="host-enrolment-new"),
    path("host-enrolments/<uuid:enrolment_id>/revoke/", enrolment.revoke, name="host-enrolment-revoke"),
    path("hosts/<uuid:pk>/retire/", views.retire_host, name="host-retire"),
    path("hosts/<uuid:pk>/bring-back/", views.bring_back_host, name="host-bring-back"),
    path("hosts/<uuid:pk>/tunnel/", tunnels.set_up, name="host-tunnel"),
    path("hosts/<uuid:pk>/", views.host, name="host"),
    path("hosts/<uuid:pk>/edit/", views.edit_host, name="host-edit"),
    path("hosts/<uuid:pk>/test-connection/", views.check_connection, name="host-test-connection"),
    path("hosts/<uuid:pk>/forget-jobs/", views.forget_jobs, name="host-forget-jobs"),
    path("hosts/<uuid:pk>/accept-key/", views.accept_host_key, name="host-accept-key"),
    path("hosts/<uuid:pk>/jobs/<uuid:job_id>/abandon/", views.abandon_job, name="host-job-abandon"),
]
api: list[URLPattern] = [
    path("hosts/", calls.Hosts.as_view(), name="hosts"),
    path("hosts/<uuid:pk>/", calls.OneHost.as_view(), name="host"),
    path("hosts/<uuid:pk>/retire/", calls.RetireHost.as_view(), name="host-retire"),
    path("hosts/<uuid:pk>/bring-back/", calls.BringBackHost.as_view(), name="host-bring-back"),
    path("hosts/<uuid:pk>/tunnel/", tunnels_api.HostTunnel.as_view(), name="host-tunnel"),
    path("host-enrolments/", enrolment_api.Enrolments.as_view(), name="host-enrolments"),
    path("host-enrolments/report/", enrolment_api.Report.as_view(), name="host-enrolment-report"),
    path("host-enrolments/<uuid:enrolment_id>/revoke/", enrolment_api.Revoke.as_view(), name="host-enrolment-revoke"),
    path("enrolled-hosts/", enrolment_api.Machines.as_view(), name="enrolled-hosts"),
    path("enrolled-hosts/<uuid:machine_id>/", enrolment_api.OneMachine.as_view(), name="enrolled-host"),
    path("enrolled-hosts/<uuid:machine_id>/confirm/", enrolment_api.Confirm.as_view(), name="enrolled-host-confirm"),
    path("hosts/<uuid:pk>/test-connection/", calls.CheckConnection.as_view(), name="host-test-connection"),
    path("hosts/<uuid:pk>/forget-jobs/", calls.ForgetJobs.as_view(), name="host-forget-jobs"),
    path("hosts/<uuid:pk>/accept-key/", calls.AcceptHostKey.as_view(), name="host-accept-key"),
    path("hosts/<uuid:pk>/jobs/", calls.HostJobs.as_view(), name="host-jobs"),
    path("hosts/<uuid:pk>/jobs/<uuid:job_id>/abandon/", calls.AbandonJob.as_view(), name="host-job-abandon"),
]
sockets: list[URLPattern] = []
