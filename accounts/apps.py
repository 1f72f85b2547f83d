from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "accounts"

    def ready(self) -> None:
        from allauth.account.signals import password_changed, password_reset
        from django.contrib.auth.signals import user_logged_out

        from accounts.sign_in import close_session_sockets, recheck_sockets, revoke_tokens

        user_logged_out.connect(close_session_sockets)
        password_changed.connect(recheck_sockets)
        password_reset.connect(recheck_sockets)
        password_reset.connect(revoke_tokens)
