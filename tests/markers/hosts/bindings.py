"""Annotates through PyPI's nvtx or ittapi, whichever the argument names."""

import sys
import threading


def with_nvtx():
    import nvtx

    @nvtx.annotate("layer", domain="model", payload=3)
    def layer():
        nvtx.mark("inside")

    request = nvtx.start_range("request")
    with nvtx.annotate("forward"):
        for _ in range(3):
            layer()
    ending = threading.Thread(target=nvtx.end_range, args=[request])
    ending.start()
    ending.join()


def with_ittapi():
    import ittapi

    @ittapi.task("layer", domain="model")
    def layer():
        pass

    request = ittapi.overlapped_task("request")
    request.begin()
    with ittapi.task("forward"):
        for _ in range(3):
            layer()
        request.end()


{"nvtx": with_nvtx, "ittapi": with_ittapi}[sys.argv[1]]()
