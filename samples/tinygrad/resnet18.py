"""Runs timm's pretrained ResNet-18 on tinygrad. It knows nothing of gprof.

pip install tinygrad huggingface_hub
DEV=CL gprofctl run -o resnet.gprof -- python3 resnet18.py
"""

from huggingface_hub import hf_hub_download
from tinygrad import Device, Tensor, TinyJit, nn

IMAGES = 20


class ResNet18:
    def __init__(self) -> None:
        stored = nn.state.safe_load(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))
        self.weights = {
            name: value.to(Device.DEFAULT).realize()
            for name, value in stored.items()
            if not name.endswith("num_batches_tracked")
        }

    def convolve(self, x: Tensor, convolution: str, norm: str, stride: int) -> Tensor:
        kernel = self.weights[f"{convolution}.weight"]
        scale, bias, mean, variance = (
            self.weights[f"{norm}.{part}"]
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        x = x.conv2d(kernel, stride=stride, padding=int(kernel.shape[-1]) // 2)
        return x.batchnorm(scale, bias, mean, (variance + 1e-5).rsqrt())

    def block(self, x: Tensor, name: str, stride: int) -> Tensor:
        y = self.convolve(x, f"{name}.conv1", f"{name}.bn1", stride).relu()
        y = self.convolve(y, f"{name}.conv2", f"{name}.bn2", 1)
        if stride > 1:
            x = self.convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return (x + y).relu()

    def __call__(self, images: Tensor) -> Tensor:
        x = self.convolve(images, "conv1", "bn1", 2).relu().max_pool2d(3, stride=2, padding=1)
        for layer in range(1, 5):
            x = self.block(x, f"layer{layer}.0", 1 if layer == 1 else 2)
            x = self.block(x, f"layer{layer}.1", 1)
        return x.mean((2, 3)).linear(self.weights["fc.weight"].T, self.weights["fc.bias"])


def main() -> None:
    Tensor.manual_seed(1)
    model = ResNet18()
    classify = TinyJit(lambda images: model(images).argmax().realize())
    noise = Tensor.randn(1, 3, 224, 224).realize()
    print("classes of noise:", {classify(noise).item() for _ in range(IMAGES)})


if __name__ == "__main__":
    main()
