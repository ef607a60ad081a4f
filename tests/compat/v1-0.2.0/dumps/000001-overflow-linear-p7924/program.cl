/* Matrices are row-major. Each kernel has a work-item for each value that it writes. */

kernel void linear(global float *y, global const float *x, global const float *weight,
                   global const float *bias, int inputs)
{
    const int column = get_global_id(0), columns = get_global_size(0), row = get_global_id(1);
    float sum = bias[column];
    for (int i = 0; i < inputs; i++) {
        sum += x[row * inputs + i] * weight[i * columns + column];
    }
    y[row * columns + column] = sum;
}

kernel void linear_grad_input(global float *dx, global const float *dy, global const float *weight,
                              int outputs)
{
    const int column = get_global_id(0), columns = get_global_size(0), row = get_global_id(1);
    float sum = 0;
    for (int i = 0; i < outputs; i++) {
        sum += dy[row * outputs + i] * weight[column * outputs + i];
    }
    dx[row * columns + column] = sum;
}

kernel void linear_grad_weight(global float *dweight, global const float *x, global const float *dy,
                               int batch)
{
    const int column = get_global_id(0), columns = get_global_size(0);
    const int row = get_global_id(1), rows = get_global_size(1);
    float sum = 0;
    for (int i = 0; i < batch; i++) {
        sum += x[i * rows + row] * dy[i * columns + column];
    }
    dweight[row * columns + column] = sum;
}

kernel void sum_rows(global float *sums, global const float *x, int rows)
{
    const int column = get_global_id(0), columns = get_global_size(0);
    float sum = 0;
    for (int i = 0; i < rows; i++) {
        sum += x[i * columns + column];
    }
    sums[column] = sum;
}

size_t element(void)
{
    return get_global_id(1) * get_global_size(0) + get_global_id(0);
}

kernel void relu(global float *y, global const float *x)
{
    y[element()] = fmax(x[element()], 0.0f);
}

kernel void relu_grad(global float *dx, global const float *dy, global const float *y)
{
    dx[element()] = y[element()] > 0 ? dy[element()] : 0;
}

/* Each sample's share of the batch's mean loss, and that mean's gradient. */
kernel void cross_entropy(global float *losses, global float *dlogits, global const float *logits,
                          global const int *labels, int classes)
{
    const int sample = get_global_id(1), batch = get_global_size(1);
    global const float *row = logits + sample * classes;
    float largest = row[0];
    for (int i = 1; i < classes; i++) {
        largest = fmax(largest, row[i]);
    }
    float sum = 0;
    for (int i = 0; i < classes; i++) {
        sum += exp(row[i] - largest);
    }
    for (int i = 0; i < classes; i++) {
        dlogits[sample * classes + i] =
            (exp(row[i] - largest) / sum - (i == labels[sample])) / batch;
    }
    losses[sample] = (log(sum) + largest - row[labels[sample]]) / batch;
}

kernel void sgd(global float *parameter, global const float *gradient, float rate)
{
    parameter[element()] -= rate * gradient[element()];
}
