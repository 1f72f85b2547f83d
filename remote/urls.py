from django.urls import URLPattern, path

from remote import api as calls
from remote import views

pages: list[URLPattern] = [
    path("hosts/", views.hosts, name="hosts"),
    path("hosts/new/", views.new_host, name="host-new"),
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
    path("hosts/<uuid:pk>/test-connection/", calls.CheckConnection.as_view(), name="host-test-connection"),
    path("hosts/<uuid:pk>/forget-jobs/", calls.ForgetJobs.as_view(), name="host-forget-jobs"),
    path("hosts/<uuid:pk>/accept-key/", calls.AcceptHostKey.as_view(), name="host-accept-key"),
    path("hosts/<uuid:pk>/jobs/", calls.HostJobs.as_view(), name="host-jobs"),
    path("hosts/<uuid:pk>/jobs/<uuid:job_id>/abandon/", calls.AbandonJob.as_view(), name="host-job-abandon"),
]
sockets: list[URLPattern] = []
