def wants_cluster(d, s):
    return False


def refuse_if_too_large(d, r):
    pass


on_cluster = None
