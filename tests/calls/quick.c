/* The wrapper of clSetKernelArg writes plain calls by itself. Whatever changes between two calls,
 * it must give the records and events that the full way would. */
#include "calls/decoded.h"
#include "core/base/common.h"
#include "opencl/fixture.h"

#include <inttypes.h>

SCRATCH_SUITE(quick);

enum {
    CALLS = 20000
};

static const char source[] = "kernel void take(uchar a, int b, long c, long2 d, long8 e) {}";
static const size_t sizes[] = {1, 4, 8, 16, 64};

typedef struct expected {
    const char *arguments;
    const char *op;
    uint64_t step;
    uint32_t phase;
    size_t kernel;
    bool fails;
    bool has_stack;
} expected;

static struct {
    uint64_t random;
    expected now;
    gprof_range range;
    uint64_t subscriber;
    bool is_off;
    bool is_excluded;
    size_t events;
} state;

static uint64_t draw(uint64_t limit)
{
    state.random = state.random * 6364136223846793005u + 1442695040888963407u;
    return (state.random >> 20) % limit;
}

static void count_event(const gprof_event *event, void *user)
{
    (void)user;
    state.events += strcmp(event->name, "clSetKernelArg") == 0;
}

static void configure(void)
{
    assert_ok(gprof_configure_json(
        text_of("{\"output\": \"t.gprof\", \"api\": {\"stacks\": %s, \"exclude\": [%s]}}",
                state.now.has_stack ? "true" : "false", state.is_excluded ? "\"clSet*\"" : "")));
}

static void change_the_place(void)
{
    const uint64_t choice = draw(4);
    if (choice == 0) {
        gprof_step_begin(state.now.step = draw(1000));
    } else if (choice == 1) {
        gprof_step_end();
        state.now.step = GPROF_NO_STEP;
    } else {
        gprof_range_end(state.range);
        state.now.phase = (uint32_t)draw(GPROF_PHASE_UPDATE + 1);
        state.now.op = text_of("op%d", (int)draw(5));
        const gprof_range_attributes attributes = {sizeof attributes, .phase = state.now.phase};
        state.range = gprof_range_begin_with(state.now.op, &attributes);
    }
}

/* Each control is as a rule at its default, so that most calls are plain. */
static void change_the_controls(void)
{
    const uint64_t choice = draw(8);
    if (state.subscriber != 0) {
        assert_ok(gprof_remove_subscriber(state.subscriber));
        state.subscriber = 0;
    } else if (state.is_off) {
        assert_ok(gprof_enable_profiling(GPROF_PROFILING_API));
        state.is_off = false;
    } else if (state.is_excluded || state.now.has_stack) {
        state.is_excluded = state.now.has_stack = false;
        configure();
    } else if (choice == 0) {
        const gprof_subscriber subscriber = {sizeof subscriber, GPROF_EVENT_CALL, count_event,
                                             NULL};
        assert_ok(gprof_add_subscriber(&subscriber, &state.subscriber));
    } else if (choice == 1) {
        assert_ok(gprof_disable_profiling(GPROF_PROFILING_API));
        state.is_off = true;
    } else if (choice <= 3) {
        *(choice == 2 ? &state.is_excluded : &state.now.has_stack) = true;
        configure();
    }
}

static void set_an_argument(cl_kernel kernel)
{
    static const cl_long8 zeros;
    const cl_uint index = (cl_uint)draw(GPROF_COUNT(sizes) + 1);
    const size_t size = sizes[index % GPROF_COUNT(sizes)];
    const uint64_t number = (draw(255) + 1) << draw(size < 8 ? 8 * size - 7 : 57);
    const void *value = size <= sizeof number ? (const void *)&number : &zeros;
    state.now.fails = clSetKernelArg(kernel, index, size, value) != CL_SUCCESS;
    cr_assert_eq(state.now.fails, index == GPROF_COUNT(sizes));
    state.now.arguments =
        text_of("kernel=%p, arg_index=%u, arg_size=%zu, arg_value=0x%" PRIx64, (void *)kernel,
                index, size, state.now.fails || size > sizeof number ? (uintptr_t)value : number);
}

static size_t seen;
static expected wanted[CALLS];

static void check_places(const records *all)
{
    for (size_t i = 0; i < all->count; i++) {
        const gprof_record *call = &all->items[i];
        if (call->kind == GPROF_RECORD_API && strcmp(call->name, "clSetKernelArg") == 0) {
            const expected *one = &wanted[seen++];
            cr_assert(strcmp(call->op ? call->op : "", one->op) == 0 && call->step == one->step &&
                          call->phase == one->phase && call->start_ns <= call->end_ns &&
                          !!(call->flags & GPROF_FLAG_FAILED) == one->fails,
                      "call %zu", seen);
        }
    }
}

Test(quick, calls_are_recorded_and_raised_as_the_controls_stand)
{
    state.now = (expected){.op = "", .step = GPROF_NO_STEP};
    configure();
    cl_fixture cl = cl_open();
    const cl_kernel kernels[] = {cl_build(&cl, source, "", "take"),
                                 cl_build(&cl, source, "", "take")};
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_API | GPROF_PROFILING_HOST));
    size_t count = 0;
    size_t events = 0;
    for (size_t i = 0; i < CALLS; i++) {
        if (draw(20) == 0) {
            change_the_place();
        }
        if (draw(100) == 0) {
            change_the_controls();
        }
        state.now.kernel = draw(2);
        set_an_argument(kernels[state.now.kernel]);
        events += state.subscriber != 0;
        wanted[count] = state.now;
        count += !state.is_off && !state.is_excluded;
    }
    assert_ok(gprof_shutdown());
    cr_assert(events > 0 && count < CALLS);
    assert_count(state.events, events);

    const call_list *calls = read_calls("t.gprof");
    assert_count(count_calls(calls, "clSetKernelArg"), count);
    check_places(read_trace("t.gprof"));
    int ids[2] = {0};
    const expected *one = wanted;
    for (const decoded *call = calls->items; call < calls->items + calls->count; call++) {
        if (strcmp(call->name, "clSetKernelArg") == 0) {
            const int id = json_at(call->objects, "kernel")->valueint;
            ids[one->kernel] = ids[one->kernel] != 0 ? ids[one->kernel] : id;
            cr_assert(strcmp(call->arguments, one->arguments) == 0 && id == ids[one->kernel] &&
                          (call->stack_depth != 0) == one->has_stack,
                      "%s is not %s", call->arguments, one->arguments);
            one++;
        }
    }
    cr_assert(0 < ids[0] && ids[0] < ids[1]);
}
