from django.urls import path

from accounts import signing_api, signing_views

pages = [
    path("signing-keys/", signing_views.key_list, name="signing-keys"),
    path("signing-keys/rotate/", signing_views.key_rotate, name="signing-key-rotate"),
    path("signing-keys/<slug:key_id>.pem", signing_views.key_download, name="signing-key-download"),
]
api = [
    path("signing-keys/", signing_api.SigningKeyList.as_view(), name="signing-keys"),
    path("signing-keys/rotate/", signing_api.SigningKeyRotate.as_view(), name="signing-key-rotate"),
]
