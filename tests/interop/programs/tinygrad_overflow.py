"""A few layers in tinygrad, which knows nothing of gprof. With --plant, one exp() overflows."""

import os
import sys

os.environ.setdefault("DEV", "CL")

import numpy as np
from tinygrad import Tensor

random = np.random.default_rng(1)
inputs = Tensor(random.normal(0, 1, (16, 32)).astype(np.float32)).realize()
weights = Tensor(random.normal(0, 1, (32, 24)).astype(np.float32)).realize()
sharpness = 100.0 if "--plant" in sys.argv else 0.1

scores = (inputs @ weights).realize()
odds = (scores * sharpness).exp().realize()
totals = odds.sum(axis=1, keepdim=True).realize()
print((odds / totals).sum().item())
