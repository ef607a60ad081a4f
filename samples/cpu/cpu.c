/* A runtime whose ops run on the CPU: a team of threads goes through a graph, node by node.
 *
 *   gprofctl run -- cpu */
#include <gprof/gprof.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    WORKERS = 3,
    WIDTH = 192,
    PROMPT_TOKENS = 16,
    NEW_TOKENS = 12
};

typedef struct node {
    const char *op;
    void (*compute)(const float *in, float *out, size_t column);
    uint64_t flops; /* for one token */
    uint64_t weight_bytes;
} node;

static float weights[WIDTH][WIDTH];
static float arena[2][PROMPT_TOKENS][WIDTH];
static gprof_pool pool;

static pthread_barrier_t barrier;

/* The first worker sets these before it lets the team go, so that all agree on them. */
static size_t tokens; /* 0: the team ends */
static bool dumps;

static void matmul(const float *in, float *out, size_t column)
{
    out[column] = 0;
    for (size_t i = 0; i < WIDTH; i++) {
        out[column] += in[i] * weights[column][i];
    }
}

static void relu(const float *in, float *out, size_t column)
{
    out[column] = in[column] > 0 ? in[column] : 0;
}

static const node graph[] = {
    {"matmul", matmul, UINT64_C(2) * WIDTH *WIDTH, sizeof weights},
    {"relu", relu, WIDTH, 0},
};

/* A node reads one half of the arena, and writes the other. */
static uint64_t offset_of(size_t half)
{
    return half % 2 * sizeof arena[0];
}

static gprof_range begin_op(size_t index)
{
    const uint64_t bytes = tokens * sizeof arena[0][0];
    const gprof_range_attributes cost = {.size = sizeof cost,
                                         .flops = tokens * graph[index].flops,
                                         .bytes = 2 * bytes + graph[index].weight_bytes};
    const gprof_range op = gprof_range_begin_with(graph[index].op, &cost);
    gprof_pool_alloc(pool, arena, offset_of(index + 1), bytes, graph[index].op);
    return op;
}

static void dump_op(size_t index)
{
    gprof_tensor tensors[2];
    for (size_t i = 0; i < 2; i++) {
        tensors[i] = (gprof_tensor){.size = sizeof tensors[i],
                                    .name = i == 0 ? "in" : "out",
                                    .role = i == 0 ? GPROF_TENSOR_INPUT : GPROF_TENSOR_OUTPUT,
                                    .handle = arena,
                                    .offset = offset_of(index + i),
                                    .dtype = GPROF_DTYPE_FLOAT32,
                                    .rank = 2,
                                    .shape = {tokens, WIDTH}};
    }
    gprof_host_tensors(NULL, tensors, 2);
}

/* The first worker alone tells gprof of an op. It ends the range after the barrier, when the
 * slowest worker has done its share. Returns false if the team is to end. */
static bool run_graph(size_t worker)
{
    pthread_barrier_wait(&barrier);
    const size_t rows = tokens;
    const bool waits_for_dumps = dumps;
    for (size_t index = 0; rows != 0 && index < sizeof graph / sizeof *graph; index++) {
        const bool annotates = worker == 0 && GPROF_ACTIVE();
        const gprof_range op = annotates ? begin_op(index) : 0;
        for (size_t row = 0; row < rows; row++) {
            for (size_t column = worker; column < WIDTH; column += WORKERS) {
                graph[index].compute(arena[index % 2][row], arena[(index + 1) % 2][row], column);
            }
        }
        pthread_barrier_wait(&barrier);
        if (waits_for_dumps) {
            if (annotates) {
                dump_op(index);
            }
            pthread_barrier_wait(&barrier); /* the next node overwrites this one's input */
        }
        if (annotates) {
            gprof_pool_free(pool, arena, offset_of(index));
            gprof_range_end(op);
        }
    }
    return rows != 0;
}

static void *work(void *worker)
{
    while (run_graph(*(const size_t *)worker)) {
    }
    return NULL;
}

static void evaluate(uint64_t step, const char *kind, size_t count)
{
    gprof_step_begin_kind(step, kind);
    tokens = count;
    dumps = gprof_dump_flags() & GPROF_DUMP_HOST;
    gprof_pool_alloc(pool, arena, 0, count * sizeof arena[0][0], "input");
    run_graph(0);
    gprof_pool_reset(pool);
    gprof_step_end();
}

int main(void)
{
    gprof_init(NULL);
    pool = gprof_pool_create("activations");
    gprof_pool_reserve(pool, arena, sizeof arena);
    for (size_t i = 0; i < WIDTH; i++) {
        weights[i][(i + 1) % WIDTH] = 1;
        arena[0][0][i] = (float)i;
    }

    pthread_t threads[WORKERS];
    size_t numbers[WORKERS];
    pthread_barrier_init(&barrier, NULL, WORKERS);
    for (size_t i = 1; i < WORKERS; i++) {
        numbers[i] = i;
        if (pthread_create(&threads[i], NULL, work, &numbers[i]) != 0) {
            return 1;
        }
    }
    evaluate(0, "prefill", PROMPT_TOKENS);
    for (uint64_t step = 1; step <= NEW_TOKENS; step++) {
        evaluate(step, "decode", 1);
    }
    tokens = 0;
    run_graph(0);
    for (size_t i = 1; i < WORKERS; i++) {
        pthread_join(threads[i], NULL);
    }

    printf("%g\n", arena[0][0][0]);
    gprof_pool_release(pool, arena);
    return gprof_shutdown() < GPROF_OK;
}
