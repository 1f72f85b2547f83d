from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        from allauth.account.signals import password_changed, password_reset
        from allauth.mfa.signals import authenticator_added, authenticator_removed
        from django.contrib.auth.signals import user_logged_out

        from accounts.sign_in.older_tokens import revoke_if_asked
        from accounts.sign_in.passwords import close_session_sockets, recheck_sockets, revoke_tokens
        from accounts.sign_in.second_factor import end_other_sessions

        user_logged_out.connect(close_session_sockets)
        password_changed.connect(recheck_sockets)
        password_reset.connect(recheck_sockets)
        password_reset.connect(revoke_tokens)
        authenticator_added.connect(end_other_sessions)
        authenticator_added.connect(revoke_if_asked)
        authenticator_added.connect(recheck_sockets)
        authenticator_removed.connect(recheck_sockets)
