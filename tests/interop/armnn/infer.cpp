// An Arm NN program with profiling on. It runs as many inferences as each number on stdin says, and
// prints how many gave the right result. Any argument turns its timeline on.
#include <armnn/ArmNN.hpp>

#include <array>
#include <iostream>

int main(int argc, char **)
{
    armnn::IRuntime::CreationOptions options;
    options.m_ProfilingOptions.m_EnableProfiling = true;
    options.m_ProfilingOptions.m_TimelineEnabled = argc > 1;
    const armnn::IRuntimePtr runtime = armnn::IRuntime::Create(options);

    const armnn::INetworkPtr network = armnn::INetwork::Create();
    armnn::ActivationDescriptor relu;
    relu.m_Function = armnn::ActivationFunction::ReLu;
    armnn::IConnectableLayer *layers[] = {
        network->AddInputLayer(0), network->AddActivationLayer(relu), network->AddOutputLayer(0)};
    const armnn::TensorInfo shape({1, 4}, armnn::DataType::Float32);
    for (int i = 0; i < 2; i++) {
        layers[i]->GetOutputSlot(0).Connect(layers[i + 1]->GetInputSlot(0));
        layers[i]->GetOutputSlot(0).SetTensorInfo(shape);
    }
    armnn::NetworkId id = 0;
    runtime->LoadNetwork(
        id, armnn::Optimize(*network, {armnn::Compute::CpuRef}, runtime->GetDeviceSpec()));

    const std::array<float, 4> input = {-1, 2, -3, 4};
    const std::array<float, 4> expected = {0, 2, 0, 4};
    int right = 0;
    for (int count = 0; std::cin >> count;) {
        while (count-- > 0) {
            std::array<float, 4> output = {};
            runtime->EnqueueWorkload(id, {{0, armnn::ConstTensor(shape, input.data())}},
                                     {{0, armnn::Tensor(shape, output.data())}});
            right += output == expected;
        }
    }
    std::cout << right << '\n';
}
