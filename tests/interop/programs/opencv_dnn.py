"""Runs a small CNN with OpenCV's DNN module on OpenCL. It knows nothing of gprof.

It prints the outputs as JSON. With --serve, it does as many inferences as each line of its input
says, and answers on descriptor 3.
"""

import json
import os
import sys

os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":ALL:")
os.environ["OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES"] = "1"

import cv2
import numpy as np

CHANNELS = [3, 8, 16, 16]
SIDE = 32


def build_network(random):
    """In Darknet's format, which is a text and the raw weights."""
    text = f"[net]\nwidth={SIDE}\nheight={SIDE}\nchannels={CHANNELS[0]}\n"
    weights = np.array([0, 2, 0, 0, 0], np.int32).tobytes()
    for inputs, outputs in zip(CHANNELS, CHANNELS[1:], strict=False):
        text += f"[convolutional]\nfilters={outputs}\nsize=3\nstride=1\npad=1\nactivation=leaky\n"
        text += "[maxpool]\nsize=2\nstride=2\n"
        biases_and_filters = random.normal(0, 0.2, outputs + outputs * inputs * 9)
        weights += biases_and_filters.astype(np.float32).tobytes()
    text += "[avgpool]\n"
    network = cv2.dnn.readNetFromDarknet(
        np.frombuffer(text.encode(), np.uint8), np.frombuffer(weights, np.uint8)
    )
    network.setPreferableTarget(cv2.dnn.DNN_TARGET_OPENCL)
    return network


def main():
    random = np.random.default_rng(1)
    network = build_network(random)

    def infer():
        network.setInput(random.random((1, CHANNELS[0], SIDE, SIDE), np.float32))
        return network.forward().flatten().tolist()

    if "--serve" in sys.argv:
        for line in sys.stdin:
            for _ in range(int(line)):
                infer()
            os.write(3, b"\n")
        return
    print(json.dumps([infer() for _ in range(10)]))


if __name__ == "__main__":
    main()
