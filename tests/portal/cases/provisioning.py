"""Scripts, rules and the logins that they make."""

from provisioning.actions.logins import add_host
from provisioning.actions.scripts import save_script
from provisioning.models import Login
from remote.models import Job

OWNED = "order-prepare-by-script api:order-prepare-by-script"

STAFF = """
provisioning script-add script offer-rule unit-rule login login-try-again login-wipe-now login-take-over
login-job-socket

api:scripts api:script api:offer-rule api:unit-rule api:logins api:login api:login-try-again api:login-wipe-now
api:login-take-over api:login-job-events
"""


def stopped_login(operator, order, host, jobs=1):
    """One whose wipe failed, as stored. No script is run."""
    script = save_script(actor=operator, name="own", prepare="#!/bin/sh", wipe="#!/bin/sh\nexit 1")
    made = {"host": add_host(host, name="made"), "server": order.live_delivery().unit.servers.first(), "script": "own"}
    stopped = {"state": "wiping", "problem": "The wipe script exited with 1.", "grace_hours": 0}
    login = Login.objects.create(order=order, reference=order.code, acts_for=operator, **made, **stopped)
    for _ in range(jobs):
        job = Job.objects.create(kind="provisioning", host=host, state="finished")
        work = login.jobs.create(job=job, stage="wipe", script=script, cause=login.problem)
    return {"script_id": script.pk, "login_id": login.pk, "login_job_id": work.pk}


def values(rental, world):
    return stopped_login(rental.cast.operator, rental.order, rental.order.live_delivery().host)
