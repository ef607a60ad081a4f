/* Which commands a report and a dump list as in flight, when commands end out of turn. Each host
 * leaves the kernel `add` behind a user event that is never set, and aborts. */
#include "opencl/support.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>

SCRATCH_SUITE(progress);

static uint64_t profiling;
static cl_fixture cl;
static cl_kernel held;
static cl_kernel empty;
static cl_event gate;
static sem_t has_number;
static sem_t may_go_on;

static void open_host(cl_command_queue_properties properties)
{
    if (gprof_init(&(gprof_options){.size = sizeof(gprof_options),
                                    .config_json = "{\"dumps\": {\"directory\": \"d\"}}",
                                    .output = "trace.gprof",
                                    .profiling = profiling,
                                    .dump = GPROF_DUMP_LITE_EXCEPTION}) != GPROF_OK) {
        exit(1);
    }
    alarm(120); /* in case the driver makes a wait depend on the held kernel */
    cl = cl_open();
    cl.queue = cl_new_queue(&cl, properties);
    empty = cl_stock_kernel(&cl, "empty");
    held = cl_stock_kernel(&cl, "add");
    cl_mem values = cl_new_buffer(&cl, sizeof(float), NULL);
    const float amount = 1;
    CL_SET(held, 0, values);
    CL_SET(held, 1, amount);
    gate = new_user_event(&cl);
}

static void *launch_held(void *unused)
{
    launch_after(cl.queue, held, gate, NULL);
    return unused;
}

/* Stands for a preemption between taking a number and reaching the driver. */
static void delay_held(const gprof_event *event, void *unused)
{
    (void)unused;
    if (strcmp(event->name, "add") == 0) {
        sem_post(&has_number);
        sem_wait(&may_go_on);
    }
}

static void overtake_on_a_shared_queue(void)
{
    open_host(0);
    sem_init(&has_number, 0, 0);
    sem_init(&may_go_on, 0, 0);
    gprof_add_subscriber(
        &(gprof_subscriber){sizeof(gprof_subscriber), GPROF_EVENT_SUBMIT, delay_held, NULL}, NULL);
    pthread_t slow;
    pthread_create(&slow, NULL, launch_held, NULL);
    sem_wait(&has_number);
    cl_event first;
    launch_after(cl.queue, empty, NULL, &first);
    sem_post(&may_go_on);
    pthread_join(slow, NULL);
    CL_OK(clWaitForEvents(1, &first));
    gprof_flush();
    abort();
}

static void overtake_out_of_order(void)
{
    open_host(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    launch_held(NULL);
    cl_event event;
    launch_after(cl.queue, empty, NULL, &event);
    CL_OK(clWaitForEvents(1, &event));
    int value = 0;
    cl_mem buffer = cl_new_buffer(&cl, sizeof value, &value);
    CL_OK(
        clEnqueueReadBuffer(cl.queue, buffer, CL_FALSE, 0, sizeof value, &value, 0, NULL, &event));
    CL_OK(clWaitForEvents(1, &event));
    if (clEnqueueReadBuffer(cl.queue, NULL, CL_FALSE, 0, sizeof value, &value, ALONE) ==
        CL_SUCCESS) {
        exit(1);
    }
    gprof_flush();
    abort();
}

static void assert_only_held_in_flight(const ran *printed)
{
    const cJSON *list = json_at(parse_json(printed->out), "in_flight");
    cr_assert_eq(cJSON_GetArraySize(list), 1, "%s", printed->out);
    cr_assert_str_eq(json_at(list, "0.name")->valuestring, "add");
}

/* Without times, only the host's waits tell what has ended. */
static void check_with_and_without_times(void (*host)(void))
{
    for (int is_timed = 0; is_timed < 2; is_timed++) {
        run("rm -rf d trace*");
        profiling = is_timed ? TIMES : 0;
        assert_count(run_forked(host), 128 + SIGABRT);
        const ran manifest = run("cat d/*/manifest.json");
        assert_only_held_in_flight(&manifest);
    }
    const ran report = run(GPROFCTL " report --json trace.gprof");
    assert_only_held_in_flight(&report);
}

Test(progress, a_command_that_another_thread_overtook_stays_in_flight)
{
    skip_without(OWN_THREADS);
    check_with_and_without_times(overtake_on_a_shared_queue);
}

Test(progress, on_an_out_of_order_queue_each_command_ends_alone)
{
    skip_without(OWN_THREADS OUT_OF_ORDER);
    check_with_and_without_times(overtake_out_of_order);
}
