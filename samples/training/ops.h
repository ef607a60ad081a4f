/* The runtime's ops. Each is one gprof range. The caller frees the tensors that they give. */
#ifndef OPS_H
#define OPS_H

#include "runtime.h"

typedef struct layer {
    tensor weight;
    tensor bias;
} layer;

tensor op_linear(tensor x, layer parameters);
tensor op_linear_grad_input(tensor dy, layer parameters);
layer op_linear_grad_parameters(tensor x, tensor dy);

tensor op_relu(tensor x);
tensor op_relu_grad(tensor dy, tensor y);

/* The mean loss, as one value, and its gradient. */
tensor op_cross_entropy(tensor logits, tensor labels, tensor *dlogits);

void op_sgd(tensor parameter, tensor gradient, float rate);

#endif
