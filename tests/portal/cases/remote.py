"""Hosts and their jobs."""

STAFF = """
hosts host-new host host-edit host-test-connection host-forget-jobs host-accept-key host-job-abandon

api:hosts api:host api:host-test-connection api:host-forget-jobs api:host-accept-key api:host-jobs
api:host-job-abandon
"""
