/* Paths outside the thread and the time that they are from: in replayed kernels, and in dumps. */
#include "core/core.h"
#include "core/events.h"
#include "core/record/path.h"
#include "dumps/dumps.h"

#include <gprof/trace.h>

CORE_SUITE(paths);

/* As a backend keeps it for each node of a graph. */
static gprof_origin capture_node(void)
{
    GPROF_SCOPE("model");
    GPROF_SCOPE("layer3");
    GPROF_SCOPE("mlp");
    gprof_thread *thread = gprof_thread_self();
    return (gprof_origin){.step = 4, .op = thread->op, .path = gprof_thread_path(thread)};
}

static void replay_node(const gprof_origin *origin)
{
    GPROF_SCOPE("mlp"); /* the reporting thread's own, which has nothing to do with it */
    gprof_command_event command = new_command("node", new_queue(false));
    command.origin = origin;
    submit(&command);
}

static void note_path(const gprof_record *const *batch, size_t count, void *user)
{
    const char **text = user;
    for (size_t i = 0; i < count; i++) {
        if (batch[i]->kind == GPROF_RECORD_KERNEL) {
            assert_count(batch[i]->command.range, 0);
            for (const gprof_path *at = batch[i]->path; at; at = at->parent) {
                *text = text_of("/%s%s", at->name, *text);
            }
        }
    }
}

Test(paths, a_replayed_kernel_has_the_path_of_its_capture_which_the_trace_never_saw)
{
    start_with(GPROF_PROFILING_TASK_TIME, NULL);
    const gprof_origin origin = capture_node();
    assert_ok(gprof_enable_profiling(GPROF_PROFILING_HOST));
    replay_node(&origin);
    finish();

    const char *text = "";
    gprof_trace *trace = NULL;
    const gprof_sink sink = {.size = sizeof sink, .write = note_path, .user = &text};
    assert_ok(gprof_trace_open(TRACE, &trace));
    assert_ok(gprof_trace_replay(trace, &sink));
    gprof_trace_close(trace);
    cr_assert_str_eq(text, "/model/layer3/mlp");
}

static void *submit_for(void *context)
{
    GPROF_SCOPE("worker");
    const gprof_adoption adoption = gprof_context_adopt(context);
    const gprof_range range = gprof_range_begin("grad");
    submit_untimed("adopted", new_queue(false));
    gprof_range_end(range);
    gprof_context_restore(adoption);
    return NULL;
}

Test(paths, a_dump_names_the_path_of_a_replayed_kernel_and_of_a_workers)
{
    start_dumps(GPROF_DUMP_LITE_EXCEPTION, "");
    const gprof_origin origin = capture_node();
    replay_node(&origin);
    gprof_context context = GPROF_CONTEXT_INIT;
    {
        GPROF_SCOPE("backward");
        GPROF_SCOPE("block");
        gprof_context_capture(&context);
    }
    in_threads(1, submit_for, &context);
    gprof_emit_fault(gprof_thread_self(), &(gprof_fault_event){.name = gprof_intern_text("lost")});
    assert_text(read_manifest(0), "in_flight.0.ranges", "model/layer3/mlp");
    assert_text(read_manifest(0), "in_flight.1.ranges", "backward/block/grad");
    finish_dumps();
}

Test(paths, one_that_is_too_long_to_spell_keeps_its_inner_names)
{
    start_with(GPROF_PROFILING_HOST, NULL);
    const gprof_entry path = capture_node().path;
    char text[22];
    cr_assert_str_eq(gprof_path_spell(path, text, sizeof text), "model/layer3/mlp");
    cr_assert_str_eq(gprof_path_spell(path, text, 16), ".../layer3/mlp");
    cr_assert_str_eq(gprof_path_spell(path, text, 3), "ml");
    cr_assert_null(gprof_path_spell(0, text, sizeof text));
    finish();
}
