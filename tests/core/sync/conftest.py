from support.desks import doors, hub, new_desk, server  # noqa: F401
