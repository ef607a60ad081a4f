#include "ops.h"

#include <gprof/gprof.h>
#include <stdio.h>

#define LAUNCH(kernel, shape, ...) runtime_launch(kernel, shape, (argument[]){__VA_ARGS__, {0}})

/* FLOPs and bytes let the report give each op's throughput. While all is off this is one test. */
static gprof_range begin_op(const char *name, tensor result, size_t flops_a_value,
                            size_t bytes_read)
{
    if (!GPROF_ACTIVE()) {
        return 0;
    }
    char shape[32];
    snprintf(shape, sizeof shape, "%dx%d", result.rows, result.columns);
    const gprof_range_attributes attributes = {
        .size = sizeof attributes,
        .detail = shape,
        .flops = flops_a_value * result.rows * result.columns,
        .bytes = bytes_read + tensor_bytes(result),
    };
    return gprof_range_begin_with(name, &attributes);
}

tensor op_linear(tensor x, layer parameters)
{
    const tensor weight = parameters.weight;
    const tensor y = tensor_new("activation", x.rows, weight.columns);
    const gprof_range op =
        begin_op("linear", y, 2 * x.columns, tensor_bytes(x) + tensor_bytes(weight));
    LAUNCH("linear", y, ARGUMENT(y.buffer), ARGUMENT(x.buffer), ARGUMENT(weight.buffer),
           ARGUMENT(parameters.bias.buffer), ARGUMENT(x.columns));
    GPROF_RANGE_END(op);
    return y;
}

tensor op_linear_grad_input(tensor dy, layer parameters)
{
    const tensor weight = parameters.weight;
    const tensor dx = tensor_new("activation gradient", dy.rows, weight.rows);
    const gprof_range op =
        begin_op("linear_grad_input", dx, 2 * dy.columns, tensor_bytes(dy) + tensor_bytes(weight));
    LAUNCH("linear_grad_input", dx, ARGUMENT(dx.buffer), ARGUMENT(dy.buffer),
           ARGUMENT(weight.buffer), ARGUMENT(dy.columns));
    GPROF_RANGE_END(op);
    return dx;
}

layer op_linear_grad_parameters(tensor x, tensor dy)
{
    const tensor dweight = tensor_new("weight gradient", x.columns, dy.columns);
    const tensor dbias = tensor_new("bias gradient", 1, dy.columns);
    const gprof_range op =
        begin_op("linear_grad_parameters", dweight, 2 * x.rows, tensor_bytes(x) + tensor_bytes(dy));
    LAUNCH("linear_grad_weight", dweight, ARGUMENT(dweight.buffer), ARGUMENT(x.buffer),
           ARGUMENT(dy.buffer), ARGUMENT(x.rows));
    LAUNCH("sum_rows", dbias, ARGUMENT(dbias.buffer), ARGUMENT(dy.buffer), ARGUMENT(dy.rows));
    GPROF_RANGE_END(op);
    return (layer){dweight, dbias};
}

tensor op_relu(tensor x)
{
    const tensor y = tensor_new("activation", x.rows, x.columns);
    const gprof_range op = begin_op("relu", y, 1, tensor_bytes(x));
    LAUNCH("relu", y, ARGUMENT(y.buffer), ARGUMENT(x.buffer));
    GPROF_RANGE_END(op);
    return y;
}

tensor op_relu_grad(tensor dy, tensor y)
{
    const tensor dx = tensor_new("activation gradient", y.rows, y.columns);
    const gprof_range op = begin_op("relu_grad", dx, 1, tensor_bytes(dy) + tensor_bytes(y));
    LAUNCH("relu_grad", dx, ARGUMENT(dx.buffer), ARGUMENT(dy.buffer), ARGUMENT(y.buffer));
    GPROF_RANGE_END(op);
    return dx;
}

tensor op_cross_entropy(tensor logits, tensor labels, tensor *dlogits)
{
    const tensor losses = tensor_new("losses", logits.rows, 1);
    const tensor loss = tensor_new("loss", 1, 1);
    *dlogits = tensor_new("activation gradient", logits.rows, logits.columns);
    const gprof_range op = begin_op("cross_entropy", *dlogits, 9, tensor_bytes(logits));
    LAUNCH("cross_entropy", losses, ARGUMENT(losses.buffer), ARGUMENT(dlogits->buffer),
           ARGUMENT(logits.buffer), ARGUMENT(labels.buffer), ARGUMENT(logits.columns));
    LAUNCH("sum_rows", loss, ARGUMENT(loss.buffer), ARGUMENT(losses.buffer), ARGUMENT(losses.rows));
    GPROF_RANGE_END(op);
    tensor_free(losses);
    return loss;
}

void op_sgd(tensor parameter, tensor gradient, float rate)
{
    const gprof_range op = begin_op("sgd", parameter, 2, 2 * tensor_bytes(parameter));
    LAUNCH("sgd", parameter, ARGUMENT(parameter.buffer), ARGUMENT(gradient.buffer), ARGUMENT(rate));
    GPROF_RANGE_END(op);
}
