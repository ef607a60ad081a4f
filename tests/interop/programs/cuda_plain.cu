// A program on the CUDA runtime: 100 launches, and 10 replays of a graph whose two kernels overlap.
#include <cstdio>

template <int Factor> __global__ void scale(int *values)
{
    __shared__ int tile[128];
    tile[threadIdx.x] = values[blockIdx.x * 128 + threadIdx.x];
    __syncthreads();
    values[blockIdx.x * 128 + threadIdx.x] = (tile[127 - threadIdx.x] * Factor + threadIdx.x) % 1009;
}

int main()
{
    int *values;
    cudaMalloc(&values, 2048 * sizeof(int));
    cudaMemset(values, 0, 2048 * sizeof(int));
    for (int i = 0; i < 100; i++) {
        scale<3><<<16, 128>>>(values);
    }
    cudaStream_t streams[2];
    cudaEvent_t event;
    cudaStreamCreate(&streams[0]);
    cudaStreamCreate(&streams[1]);
    cudaEventCreate(&event);
    cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeGlobal);
    cudaEventRecord(event, streams[0]);
    cudaStreamWaitEvent(streams[1], event);
    scale<5><<<8, 128, 0, streams[0]>>>(values);
    scale<7><<<8, 128, 0, streams[1]>>>(values + 1024);
    cudaEventRecord(event, streams[1]);
    cudaStreamWaitEvent(streams[0], event);
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamEndCapture(streams[0], &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    for (int i = 0; i < 10; i++) {
        cudaGraphLaunch(executable, streams[0]);
    }
    cudaStreamSynchronize(streams[0]);
    int host[2048];
    cudaMemcpy(host, values, sizeof host, cudaMemcpyDeviceToHost);
    long sum = 0;
    for (int value : host) {
        sum += value;
    }
    printf("%ld\n", sum);
    cudaFree(values);
    return cudaGetLastError();
}
