from django.urls import path

from review.access.views import account, partners, sign_in, tokens, trail, users

app_name = "access"
urlpatterns = [
    path("accounts/link/<str:secret>/", sign_in.link, name="link"),
    path("accounts/", account.account, name="account"),
    path("accounts/stay/", account.stay, name="stay"),
    path("accounts/ready/", account.ready, name="ready"),
    path("accounts/once/", account.once, name="once"),
    path("accounts/tokens/", tokens.index, name="tokens"),
    path("accounts/tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke_token"),
    path("admin/users/", users.users, name="users"),
    path("admin/users/new/", users.edit, name="new_user"),
    path("admin/users/<int:user_id>/", users.edit, name="user"),
    path("admin/users/<int:user_id>/link/", users.new_link, name="new_link"),
    path("admin/users/<int:user_id>/reset/", users.reset, name="reset_user"),
    path("admin/users/<int:user_id>/disable/", users.disable, name="disable_user"),
    path("admin/users/<int:user_id>/enable/", users.enable, name="enable_user"),
    path("admin/partners/", partners.index, name="partners"),
    path("admin/partners/new/", partners.edit, name="new_partner"),
    path("admin/partners/<int:partner_id>/", partners.edit, name="partner"),
    path("admin/partners/<int:partner_id>/secret/", partners.rotate_secret, name="rotate_secret"),
    path("admin/partners/<int:partner_id>/drill/", partners.drill, name="drill"),
    path("admin/partners/<int:partner_id>/deliveries/", partners.deliveries, name="deliveries"),
    path("admin/partners/<int:partner_id>/deliveries/<uuid:delivery_id>/", partners.resend, name="resend"),
    path("audit/", trail.index, name="audit"),
    path("audit/export/", trail.export, name="audit_export"),
]
