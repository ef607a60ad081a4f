#include "switch/control/answer.h"

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/json.h"
#include "core/record/recorder.h"
#include "core/record/trigger.h"
#include "switch/control/timed.h"
#include "switch/window.h"

#include <stdlib.h>

static const gprof_control_actions *_Atomic actions;

void gprof_control_set_actions(const gprof_control_actions *given)
{
    actions = given;
}

/* Keeps a step's status unless it is GPROF_OK, and says whether the request may go on. It goes on
 * after GPROF_PARTIAL, which then remains its status. */
static bool goes_on(gprof_status *status, gprof_status step)
{
    if (step != GPROF_OK) {
        *status = step;
    }
    return step >= 0;
}

/* Whatever can refuse the request comes before its first effect. */
static gprof_status carry_out(const gprof_request *request)
{
    const gprof_sequel sequel = {
        .turns_on = request->set[GPROF_WORD_PROFILING] || request->set[GPROF_WORD_DUMP],
        .triggers = request->trigger != NULL,
    };
    if (sequel.triggers && !request->config && !gprof_flight_is_on()) {
        return gprof_fail(GPROF_ERROR_STATE, GPROF_NO_FLIGHT_RECORDER);
    }
    gprof_status status = GPROF_OK;
    if (request->for_ms != 0 && !goes_on(&status, gprof_timed_prepare())) {
        return status;
    }
    if (request->config && !goes_on(&status, actions->configure(request->config, sequel))) {
        return status;
    }
    if (gprof_request_changes_switches(request) && !goes_on(&status, gprof_timed_change(request))) {
        return status;
    }
    if (sequel.turns_on) {
        actions->turned_on();
    }
    if (request->trigger) {
        gprof_flight_trigger(request->trigger);
    }
    if (request->flush) {
        goes_on(&status, actions->flush());
    }
    if (request->rotate) {
        goes_on(&status, gprof_recorder_rotate());
    }
    return status;
}

static void put_timed(gprof_json_writer *out, unsigned word, uint64_t bit, const char *name)
{
    bool to_on = false;
    const uint64_t end = gprof_timed_end(word, bit, &to_on);
    if (end == 0) {
        return;
    }
    const uint64_t now = gprof_now_ns();
    gprof_json_open(out, NULL, '{');
    if (word != GPROF_WORD_PAUSED) {
        gprof_json_put_text(out, "word", gprof_word_names[word]);
    }
    gprof_json_put_text(out, "name", name);
    gprof_json_put_bool(out, "to", to_on);
    gprof_json_put_count(out, "in_ms", end > now ? (end - now + GPROF_MS - 1) / GPROF_MS : 0);
    gprof_json_close(out, '}');
}

static void put_switches(gprof_json_writer *out, gprof_word word, uint64_t bits)
{
    char names[512];
    gprof_json_put_text(out, gprof_word_names[word],
                        gprof_switches_format(word, bits, names, sizeof names));
}

static void put_state(gprof_json_writer *out)
{
    for (gprof_word word = 0; word < GPROF_WORD_COUNT; word++) {
        put_switches(out, word, gprof_switch_requested(word));
    }
    gprof_json_open(out, "in_force", '{');
    put_switches(out, GPROF_WORD_PROFILING, gprof_profiling_flags());
    put_switches(out, GPROF_WORD_DUMP, gprof_dump_flags());
    gprof_json_close(out, '}');
    gprof_json_put_bool(out, "paused", gprof_switch_paused());

    gprof_json_open(out, "timed", '[');
    for (const gprof_switch *row = gprof_switches; row->name; row++) {
        put_timed(out, row->word, row->bit, row->name);
    }
    put_timed(out, GPROF_WORD_PAUSED, 1, "paused");
    gprof_json_close(out, ']');
}

static char *answer_with(gprof_status status, bool with_state)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file) {
        return NULL;
    }
    gprof_json_writer out;
    gprof_json_begin_file(&out, GPROF_JSON_COMPACT, file);
    gprof_json_open(&out, NULL, '{');
    gprof_json_put_signed(&out, "status", status);
    if (status != GPROF_OK) {
        gprof_json_put_text(&out, "message", gprof_last_error());
    }
    if (with_state) {
        put_state(&out);
    }
    gprof_json_close(&out, '}');
    gprof_json_flush(&out);
    const bool failed = ferror(file);
    if (fclose(file) != 0 || failed) {
        free(text);
        return NULL;
    }
    return text;
}

char *gprof_control_refusal(gprof_status status)
{
    return answer_with(status, false);
}

char *gprof_control_answer(const char *text, size_t size)
{
    gprof_request request;
    gprof_status status = gprof_request_parse(text, size, &request);
    if (status == GPROF_OK) {
        status = carry_out(&request);
    }
    cJSON_Delete(request.tree);
    return answer_with(status, true);
}
