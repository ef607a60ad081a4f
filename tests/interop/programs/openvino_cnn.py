"""Runs a small network whose layers have known names, on the OpenVINO device that is named."""

import sys

import numpy as np
import openvino as ov
import openvino.opset13 as ops

INFERENCES = 5

random = np.random.default_rng(0)
image = ops.parameter([1, 4, 16, 16], np.float32, name="image")
weights = random.standard_normal((8, 4, 3, 3), np.float32)
x = ops.convolution(image, weights, [1, 1], [1, 1], [1, 1], [1, 1], name="stem")
x = ops.max_pool(x, [2, 2], [1, 1], [0, 0], [0, 0], [2, 2], name="shrink").output(0)
x = ops.softmax(x, 1, name="scores")

model = ov.Core().compile_model(
    ov.Model([x], [image]), sys.argv[1], {"INFERENCE_PRECISION_HINT": "f32"}
)
request = model.create_infer_request()
for _ in range(INFERENCES):
    result = request.infer([np.ones((1, 4, 16, 16), np.float32)])
print(result[0].shape)
