/* Plants a fault on the first OpenCL device. gprof takes its switches from the environment.
 *
 *   opencl_faults [SCENARIO]     "wild" by default: an out-of-bounds kernel among good ones */
#include "opencl/fixture.h"

#include <glob.h>
#include <gprof/gprof.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ITEMS 64
#define CROWD 8
#define FAR_AWAY ((cl_long)1 << 42)

static const char source[] = "kernel void add(global float *values, float amount) {\n"
                             "    values[get_global_id(0)] += amount;\n"
                             "}\n"
                             "kernel void scatter(global float *values, long index) {\n"
                             "    values[index + get_global_id(0)] = 1.0f;\n"
                             "}\n";

static cl_fixture cl;
static cl_kernel add;
static cl_kernel scatter;
static cl_mem values;

static cl_int launch(const char *op, cl_kernel kernel, cl_event after)
{
    const size_t items = ITEMS;
    const gprof_range range = gprof_range_begin(op);
    const cl_int status = clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &items, NULL,
                                                 after ? 1 : 0, after ? &after : NULL, NULL);
    gprof_range_end(range);
    return status;
}

static void launch_add(const char *op, float amount, cl_event after)
{
    CL_SET(add, 1, amount);
    launch(op, add, after);
}

static int finish(void)
{
    const cl_int status = clFinish(cl.queue);
    printf("clFinish: %d\n", status);
    return status == CL_SUCCESS ? 0 : 3;
}

static int wild_after(cl_event gate)
{
    const cl_long index = FAR_AWAY;
    CL_SET(scatter, 0, values);
    CL_SET(scatter, 1, index);
    launch_add("before", 2, gate);
    launch("embedding", scatter, NULL);
    launch_add("after", 4, NULL);
    if (gate) {
        CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    }
    return finish();
}

static int wild(void)
{
    return wild_after(NULL);
}

/* The gate makes sure that all three are in flight. */
static int gated_wild(void)
{
    return wild_after(clCreateUserEvent(cl.context, NULL));
}

static void exit_42(int number)
{
    (void)number;
    _exit(42);
}

static int past_svm(void)
{
    float *svm = clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 1 << 20, 0);
    clSVMAlloc(cl.context, CL_MEM_READ_WRITE, 64, 0);
    char *last_page = (char *)svm + (1 << 20) - 2 * getpagesize();
    last_page -= (uintptr_t)last_page % (uintptr_t)getpagesize();
    mprotect(last_page, (size_t)getpagesize(), PROT_NONE);
    const cl_long index = (float *)last_page - svm;
    printf("%ld", (long)index * 4);
    fflush(stdout);
    CL_OK(clSetKernelArgSVMPointer(scatter, 0, svm));
    CL_SET(scatter, 1, index);
    launch("embedding", scatter, NULL);
    return finish();
}

static int backlog(void)
{
    launch_add("oldest", 1, clCreateUserEvent(cl.context, NULL));
    for (int i = 0; i < 4998; i++) {
        launch_add("middle", 1, NULL);
    }
    launch_add("newest", 1, NULL);
    abort();
}

static int failed_wait(void)
{
    const size_t items = ITEMS;
    cl_event gate = clCreateUserEvent(cl.context, NULL);
    cl_event done;
    GPROF_SCOPE("doomed");
    CL_OK(clEnqueueNDRangeKernel(cl.queue, add, 1, NULL, &items, NULL, 1, &gate, &done));
    CL_OK(clSetUserEventStatus(gate, -1));
    clWaitForEvents(1, &done);
    return clWaitForEvents(1, &done) == CL_SUCCESS ? 0 : 3;
}

static int refused(void)
{
    const size_t items = 1 << 24;
    for (int i = 0; i < 3; i++) {
        clEnqueueNDRangeKernel(cl.queue, add, 1, NULL, &items, &items, 0, NULL, NULL);
    }
    return finish();
}

static int hang(void)
{
    cl_event gate = clCreateUserEvent(cl.context, NULL);
    launch_add("stuck", 8, gate);
    glob_t found = {0};
    for (int i = 0; i < 6000 && glob("d/*", 0, NULL, &found) != 0; i++) {
        usleep(10000);
    }
    globfree(&found);
    CL_OK(clSetUserEventStatus(gate, CL_COMPLETE));
    return finish();
}

static int idle(void)
{
    launch_add("unwatched", 8, NULL);
    sleep(3);
    return finish();
}

static int host_crash(void)
{
    launch_add("innocent", 1, clCreateUserEvent(cl.context, NULL));
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    return 0;
}

static char *guarded;

static void unguard(int number)
{
    (void)number;
    mprotect(guarded, 1, PROT_READ | PROT_WRITE); // NOLINT(bugprone-signal-handler): a system call
}

static int recovers(void)
{
    guarded = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < 20; i++) {
        launch_add("work", 1, NULL);
        mprotect(guarded, 1, PROT_NONE);
        *(volatile char *)guarded = 1;
    }
    return finish();
}

static void *fault_together(void *barrier)
{
    pthread_barrier_wait(barrier);
    *(volatile char *)guarded = 1;
    return NULL;
}

/* As a CPU device's workers do. */
static int crowd(void)
{
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, CROWD);
    guarded = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 1; i < CROWD; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, fault_together, &barrier);
    }
    fault_together(&barrier);
    return 0;
}

static void say_handled(int number)
{
    (void)number;
    if (write(STDOUT_FILENO, "handled", 7) != 7) {
        _exit(1);
    }
}

static void raise_again(int number)
{
    raise(number);
}

static _Atomic bool has_faulted;
static _Atomic bool has_submitted;

static void give_up_after_more_work(int number)
{
    static _Atomic int calls;
    has_faulted = true;
    while (!has_submitted) {
    }
    if (calls++ > ITEMS) { /* so some thread has been here before */
        signal(number, SIG_DFL);
    }
}

static int submits_on(void)
{
    const cl_long index = FAR_AWAY;
    CL_SET(scatter, 0, values);
    CL_SET(scatter, 1, index);
    launch("embedding", scatter, NULL);
    CL_OK(clFlush(cl.queue));
    while (!has_faulted) {
        usleep(1000);
    }
    launch_add("after", 4, NULL);
    has_submitted = true;
    return finish();
}

#define ONE_SHOT (int)(SA_RESETHAND | SA_NODEFER)

static const struct scenario {
    const char *name;
    int (*run)(void);
    void (*handler)(int); /* the host's own, for SIGSEGV */
    int flags;
    bool is_late; /* it comes after gprof's */
} scenarios[] = {
    {"wild", .run = wild},
    {"gated_wild", .run = gated_wild},
    {"handled", .run = wild, .handler = exit_42},
    {"past_svm", .run = past_svm},
    {"backlog", .run = backlog},
    {"failed_wait", .run = failed_wait},
    {"refused", .run = refused},
    {"hang", .run = hang},
    {"idle", .run = idle},
    {"host_crash", .run = host_crash},
    {"recovers", .run = recovers, .handler = unguard},
    {"submits_on", .run = submits_on, .handler = give_up_after_more_work},
    {"crowd", .run = crowd, .handler = exit_42},
    {"crowd_one_shot", .run = crowd, .handler = say_handled, .flags = ONE_SHOT},
    {"one_shot", .run = wild, .handler = raise_again, .flags = ONE_SHOT},
    {"late_one_shot", .run = wild, .handler = raise_again, .flags = ONE_SHOT, .is_late = true},
};

static void install_handler(const struct scenario *scenario, bool is_late)
{
    const struct sigaction action = {.sa_handler = scenario->handler, .sa_flags = scenario->flags};
    if (scenario->handler && scenario->is_late == is_late) {
        sigaction(SIGSEGV, &action, NULL);
    }
}

static void warm_up(void)
{
    static const float zeros[ITEMS];
    cl = cl_open();
    add = cl_build(&cl, source, NULL, "add");
    scatter = cl_build(&cl, source, NULL, "scatter");
    gprof_step_begin(6);
    values = cl_new_buffer(&cl, sizeof zeros, zeros);
    CL_SET(add, 0, values);
    launch_add("warm_up", 1, NULL);
    CL_OK(clFinish(cl.queue));
    gprof_step_begin(7);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argc > 1 ? argv[1] : "wild", scenarios[i].name) != 0) {
            continue;
        }
        install_handler(&scenarios[i], false);
        if (gprof_init(NULL) < 0) {
            fprintf(stderr, "%s\n", gprof_last_error());
            return 1;
        }
        install_handler(&scenarios[i], true);
        warm_up();
        return scenarios[i].run();
    }
    fprintf(stderr, "there is no scenario %s\n", argv[1]);
    return 2;
}
