from django.dispatch import Signal

# Sent with `group` and `user` when an account is no longer a member or an organiser, so that its players'
# entries can be ended. It is sent inside that transaction, with the group's row locked.
left_group = Signal()
