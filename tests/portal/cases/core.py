"""Accounts, hosts, orders, inspections and acceptance."""

# One tenant's own: to another it is absent.
OWNED = """
team team-history team-settings team-invite member-role member-remove invitation-revoke token-revoke
api:team api:team-history api:members api:member api:invitations api:invitation-revoke api:token-revoke

order order-history order-signal-payment order-confirm-payment order-acceptance-owner order-switch-owner order-renew
order-cancel order-prepare order-deliver order-replace-host order-end order-socket
api:order api:order-history api:order-deliveries api:order-signal-payment api:order-confirm-payment
api:order-assign-owner api:order-prepare api:order-deliver api:order-replace-host api:order-end api:order-cancel
api:order-report

environment-new environment environment-rollback manifest-new manifest
api:environments api:environment api:environment-runs api:environment-rollback api:switches api:tasks api:task
api:manifests api:manifest api:manifest-draft api:manifest-changes api:manifest-runs

run run-start run-diagnose run-cancel run-accept run-reject run-adopt run-decline run-drift run-record
run-signed-record run-preview run-socket check check-review check-gap check-reassign
api:run api:run-events api:run-changes api:run-cancel api:run-accept api:run-reject api:run-adopt api:run-decline
api:run-drift api:run-record api:run-record-pdf api:run-record-evidence api:run-file
api:check-review api:check-gap api:check-reassign

launch-ask launch-answer launch-approve launch-hand-over
api:launch-review api:launch-ask api:launch-answer api:launch-approve api:launch-hand-over
survey-new survey survey-cancel survey-socket api:surveys api:survey api:survey-cancel
retrieval-plan retrieval-start retrieval retrieval-cancel retrieval-socket
api:retrieval-plan api:retrievals api:retrieval api:retrieval-events api:retrieval-cancel
"""

# The provider's own: refused or absent for any customer.
STAFF = """
staff staff-add staff-roles signing-key-rotate api:staff api:staff-history api:staff-roles api:signing-key-rotate
hosts host-new host host-edit host-test-connection host-accept-key host-job-abandon
api:hosts api:host api:host-test-connection api:host-accept-key api:host-jobs api:host-job-abandon
offer-add offer-edit units unit-add unit unit-edit gpu-add gpu-edit gpu-remove
api:offer-history api:units api:unit api:unit-history api:unit-gpus api:gpu

inspections inspect-live live-inspection live-inspection-samples live-inspection-cancel inspection-open inspection
inspection-edit inspection-import inspection-issue inspection-discard inspection-preview inspection-photos
draft-evidence draft-evidence-remove draft-photo draft-photo-remove report-correct report-share report-link-revoke
inspections-socket inspection-socket live-inspection-socket
api:inspections api:inspection-open api:inspection api:inspection-preview api:inspection-import api:draft-evidence
api:inspection-photos api:draft-photo api:inspection-issue api:live-inspections api:live-inspection
api:live-inspection-events api:live-inspection-cancel api:report-correct api:report-links api:report-link-revoke
"""

# Open to every tenant, or to whoever holds the link. They must show nothing of another tenant.
SHARED = """
home api-reference no-such-call demo-sign-in api:schema api:manifest-schema
own-name tokens token-add teams team-add invitation api:me api:tokens api:teams api:invitation-accept
signing-keys signing-key-download api:signing-keys
offers offer offer-order orders api:offers api:offer api:gpu-models api:orders
report report-file shared-report shared-file api:reports api:report api:report-file

account_login account_logout account_inactive account_signup account_reauthenticate account_email
account_email_verification_sent account_confirm_email account_change_password account_set_password
account_reset_password account_reset_password_done account_reset_password_from_key
account_reset_password_from_key_done account_confirm_login_code
account_request_reauthentication_code account_confirm_reauthentication_code
mfa_index mfa_authenticate mfa_reauthenticate mfa_activate_totp mfa_deactivate_totp
mfa_view_recovery_codes mfa_generate_recovery_codes mfa_download_recovery_codes
"""
