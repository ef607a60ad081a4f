#include "dumps/kernels.h"

#include <stdlib.h>

cl_fixture cl;

static const char source[] =
    "#define I get_global_id(0)\n"
    "#define MAP(name, out_type, in_type) \\\n"
    "    kernel void name(global out_type *out, global in_type *in, float amount)\n"
    "typedef float real;\n"
    "typedef struct { int unused[7]; float bias; } parameters;\n"
    "MAP(scale, float, const float) { out[I] = in[I] * amount * ONE; }\n"
    "MAP(shift, float, float) { out[I] = in[I] + amount; }\n"
    "MAP(root, float, float) { out[I] = sqrt(amount - in[I]); }\n"
    "MAP(difference, float, float) { out[I] = in[I] - in[0]; }\n"
    "MAP(hide, float, float) { out[I] = I < amount ? in[I] : -INFINITY; }\n"
    "kernel void mask(global float *out, global float *in, float amount)\n"
    "    { out[I] = I < amount ? in[I] : -INFINITY; }\n"
    "MAP(to_half, half, float) { vstore_half(in[I] * amount, I, out); }\n"
    "MAP(to_double, double, float) { out[I] = in[I] * 1e308 * amount; }\n"
    "MAP(to_bfloat, ushort, float) { out[I] = as_uint(in[I] * amount) >> 16; }\n"
    "MAP(from_bfloat, float, ushort) { out[I] = as_float((uint)in[I] << 16); }\n"
    "MAP(blend, float, float) { out[I] = in[I] + amount * out[I]; }\n"
    "MAP(evens, float, float) { out[2 * I] = in[I]; }\n"
    "MAP(to_real, real, float) { out[I] = in[I] * amount; }\n"
    "MAP(ones, int, float) { out[I] = -1; }\n"
    "MAP(triples, float3, float) { ((global float4 *)out)[I] = (float4)(1, 2, amount, NAN); }\n"
    "kernel void spread(global float *x) { x[I + 1] += x[0]; }\n"
    "kernel void arena(global char *to, ulong to_at, global char *from, ulong from_at, float by) "
    "{\n"
    "    ((global float *)(to + to_at))[2 * I] = ((global float *)(from + from_at))[I] * by;\n"
    "}\n"
    "kernel void every(global float *out, global const float *svm, read_only image2d_t in,\n"
    "                  write_only image2d_t copy, sampler_t how, local float *room,\n"
    "                  parameters given, global float *none) {\n"
    "    const float4 pixel = read_imagef(in, how, (int2)(I % 4, I / 4));\n"
    "    room[get_local_id(0)] = svm[I];\n"
    "    write_imagef(copy, (int2)(I % 4, I / 4), pixel * 2);\n"
    "    out[I] = room[get_local_id(0)] + pixel.x / 4 + given.bias + (none ? 100 : 0);\n"
    "}\n";

void start_opencl(uint64_t switches, const char *settings)
{
    start_dumps(switches, settings);
    cl = cl_open();
}

cl_kernel kernel_named(const char *name)
{
    static cl_program program;
    if (!program) {
        cl_kernel first = cl_build(&cl, source, "-DONE=1", "scale");
        CL_OK(clGetKernelInfo(first, CL_KERNEL_PROGRAM, sizeof program, &program, NULL));
    }
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    CL_OK(status);
    return kernel;
}

cl_mem new_floats(float first, float step)
{
    float values[ITEMS];
    for (int i = 0; i < ITEMS; i++) {
        values[i] = first + (float)i * step;
    }
    return cl_new_buffer(&cl, sizeof values, values);
}

const float *read_floats(cl_mem buffer)
{
    float *values = keep(calloc(ITEMS, sizeof *values));
    CL_OK(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, ITEMS * sizeof *values, values, 0, NULL,
                              NULL));
    return values;
}

void launch_map(const char *name, cl_mem out, cl_mem in, float amount, size_t items)
{
    cl_kernel kernel = kernel_named(name);
    CL_SET(kernel, 0, out);
    CL_SET(kernel, 1, in);
    CL_SET(kernel, 2, amount);
    cl_launch(&cl, kernel, items);
    CL_OK(clReleaseKernel(kernel));
}

static cl_mem new_image(float *pixels)
{
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const cl_image_desc description = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 2};
    cl_int status;
    cl_mem image = clCreateImage(cl.context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, &format,
                                 &description, pixels, &status);
    CL_OK(status);
    return image;
}

void launch_with_every_kind(void)
{
    static const float zeros[2048];
    float counting[4 * ITEMS];
    for (int i = 0; i < 4 * ITEMS; i++) {
        counting[i] = (float)i;
    }
    cl_int status;
    const cl_buffer_region region = {4096, ITEMS * sizeof(float)};
    cl_mem part = clCreateSubBuffer(cl_new_buffer(&cl, sizeof zeros, zeros), 0,
                                    CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    CL_OK(status);
    float *svm = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, (4 + ITEMS) * sizeof(float), 0);
    CL_OK(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, svm + 4, counting, region.size, 0, NULL, NULL));
    cl_mem in = new_image(counting);
    cl_mem copy = new_image(counting);
    cl_sampler how =
        clCreateSampler(cl.context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, &status);
    CL_OK(status);
    const struct {
        int unused[7];
        float bias;
    } given = {.bias = 1};
    cl_mem none = NULL;

    cl_kernel kernel = kernel_named("every");
    CL_SET(kernel, 0, part);
    CL_OK(clSetKernelArgSVMPointer(kernel, 1, svm + 4));
    CL_SET(kernel, 2, in);
    CL_SET(kernel, 3, copy);
    CL_SET(kernel, 4, how);
    CL_OK(clSetKernelArg(kernel, 5, region.size, NULL));
    CL_SET(kernel, 6, given);
    CL_SET(kernel, 7, none);
    cl_launch(&cl, kernel, ITEMS);
    cr_assert(read_floats(part)[3] == 7);
}
