STAFF = "host-forget-jobs api:host-forget-jobs"
