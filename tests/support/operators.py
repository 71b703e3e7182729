"""Signing in, for sites that have only their first admin."""

from facedesk.core.people.operators import get_operator, sign_in


def check_admin_pin(store, pin, now):
    return sign_in(store, get_operator(store, "Admin"), pin, now)
