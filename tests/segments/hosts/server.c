/* segments_server STEPS [kill CALL | rotate COMMAND]: a server with weights, one launch always in
 * flight, and a second thread that frees what the first allocates. The environment configures it.
 */
#include <gprof/gprof.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BUFFERS = 8
};

static gprof_device device;
static gprof_device_queue queue;
static gprof_device_command matmul;
static gprof_pool pool;
static char block;
static int handed[2];
static int returned[2];
static atomic_long calls_to_live;

/* gprof's own calls come here, so that the process can die before or after each step of a rotation.
 */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): those are reserved */
__attribute__((visibility("default"))) int renameat2(int from_folder, const char *from,
                                                     int to_folder, const char *to, unsigned flags)
{
    if (--calls_to_live == 0) {
        kill(getpid(), SIGKILL);
    }
    const int result = (int)syscall(SYS_renameat2, from_folder, from, to_folder, to, flags);
    if (--calls_to_live == 0) {
        kill(getpid(), SIGKILL);
    }
    return result;
}

static void *free_buffers(void *unused)
{
    for (unsigned char buffer = 0; read(handed[0], &buffer, 1) == 1;) {
        gprof_pool_free(pool, &block, 1024 + buffer);
        if (write(returned[1], &buffer, 1) != 1) {
            abort();
        }
    }
    return unused;
}

static void use_buffer(long step)
{
    unsigned char buffer = (unsigned char)step;
    if (step >= BUFFERS && read(returned[0], &buffer, 1) != 1) {
        abort();
    }
    gprof_pool_alloc(pool, &block, 1024 + buffer, 1, "activations");
    if (write(handed[1], &buffer, 1) != 1) {
        abort();
    }
}

/* Completes the previous launch, and leaves this one in flight unless it is the last. */
static void launch(int is_last)
{
    static gprof_submission previous;
    static int is_timed;
    const gprof_device_outcome outcome = {.size = sizeof outcome,
                                          .start_ticks = gprof_device_host_ns(),
                                          .end_ticks = gprof_device_host_ns()};
    if (is_timed) {
        gprof_device_complete(&previous, &outcome);
    }
    if (!is_last) {
        const gprof_device_work work = {.size = sizeof work, .command = matmul};
        is_timed = gprof_device_submit(queue, &work, &previous);
        gprof_device_submitted(0);
    }
}

static void load(void)
{
    const gprof_device_info info = {
        .size = sizeof info, .name = "Test NPU", .backend = "test", .ns_per_tick = 1};
    if (gprof_init(NULL) < GPROF_OK || gprof_device_declare(&info, &device) != GPROF_OK ||
        gprof_device_queue_create(device, 0, &queue) != GPROF_OK || pipe(handed) != 0 ||
        pipe(returned) != 0) {
        fprintf(stderr, "%s\n", gprof_last_error());
        exit(EXIT_FAILURE);
    }
    const uint64_t now = gprof_device_host_ns();
    gprof_device_sync_clock(device, now, now, now);
    matmul = gprof_device_command_register(device, GPROF_RECORD_KERNEL, "matmul", 0);
    pool = gprof_pool_create("arena");
    gprof_pool_reserve(pool, &block, 4096);
    gprof_pool_alloc(pool, &block, 0, 1024, "weights");
}

static void run_shell(char *command)
{
    pid_t child = 0;
    char *words[] = {"sh", "-c", command, NULL};
    if (posix_spawnp(&child, "sh", NULL, NULL, words, environ) == 0) {
        waitpid(child, NULL, 0);
    }
}

static void serve(long step)
{
    const gprof_span request = gprof_span_begin("request");
    gprof_step_begin((uint64_t)step);
    {
        GPROF_SCOPE("layer");
        launch(0);
        use_buffer(step);
    }
    gprof_step_end();
    gprof_span_end(request);
}

int main(int argc, char **argv)
{
    const long steps = strtol(argv[1], NULL, 10);
    pthread_t freer;
    load();
    pthread_create(&freer, NULL, free_buffers, NULL);
    const gprof_range whole = gprof_range_begin("serve");
    for (long step = 0; step < steps; step++) {
        serve(step);
        if (argc == 4 && strcmp(argv[2], "rotate") == 0 && step == steps / 2) {
            run_shell(argv[3]);
        }
    }
    launch(1);
    gprof_range_end(whole);
    close(handed[1]);
    pthread_join(freer, NULL);
    if (argc == 4 && strcmp(argv[2], "kill") == 0) {
        calls_to_live = strtol(argv[3], NULL, 10);
        gprof_configure_json("{\"output\": \"moved/t.gprof\"}");
        gprof_mark("after", NULL);
        raise(SIGKILL);
    }
    gprof_pool_free(pool, &block, 0);
    gprof_pool_release(pool, &block);
    gprof_device_queue_destroy(queue);
    return gprof_shutdown() == GPROF_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
