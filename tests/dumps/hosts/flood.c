/* Dumps far more than a small disk holds: large tensors, and then many findings. */
#include <gprof/gprof.h>

static float values[600000];

int main(void)
{
    gprof_configure_json("{\"output\": \"trace.gprof\", \"dump\": \"host,overflow\", \"dumps\": "
                         "{\"directory\": \"d\", \"max_overflows\": 1000}}");
    gprof_tensor tensor = {.size = sizeof tensor,
                           .name = "values",
                           .handle = values,
                           .dtype = GPROF_DTYPE_FLOAT32,
                           .role = GPROF_TENSOR_OUTPUT,
                           .rank = 1,
                           .shape = {sizeof values / sizeof *values}};
    for (int i = 0; i < 10; i++) {
        gprof_host_tensors("large", &tensor, 1);
    }
    values[0] = __builtin_inff();
    tensor.shape[0] = 1;
    for (int i = 0; i < 1000; i++) {
        gprof_host_tensors("small", &tensor, 1);
    }
    return 0;
}
