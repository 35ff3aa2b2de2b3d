"""Arrays as a training loop holds them become plain columns and matrices."""

from howgood.inputs.layout import Request


def unpacked(request: Request) -> Request:
    return request
