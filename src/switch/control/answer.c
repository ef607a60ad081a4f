/* Carries out a control request, and describes the state that it leaves. */
#include "switch/control/control.h"

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/record/flight.h"
#include "switch/control/timed.h"

#include <gprof/lifecycle.h>

/* A failure ends it. GPROF_PARTIAL does not, and outlasts later successes. */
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
    if (request->config && !goes_on(&status, gprof_configure_running(request->config, sequel))) {
        return status;
    }
    if (gprof_request_changes_switches(request) && !goes_on(&status, gprof_timed_change(request))) {
        return status;
    }
    if (request->trigger) {
        gprof_flight_trigger(request->trigger);
    }
    if (request->flush) {
        goes_on(&status, gprof_flush());
    }
    return status;
}

static bool add_timed(cJSON *list, unsigned word, uint64_t bit, const char *name)
{
    bool to_on = false;
    const uint64_t end = gprof_timed_end(word, bit, &to_on);
    if (end == 0) {
        return true;
    }
    const uint64_t now = gprof_now_ns();
    const uint64_t left_ms = end > now ? (end - now + GPROF_MS - 1) / GPROF_MS : 0;
    cJSON *item = cJSON_CreateObject();
    return cJSON_AddItemToArray(list, item) &&
           (word == GPROF_WORD_PAUSED ||
            cJSON_AddStringToObject(item, "word", gprof_word_names[word])) &&
           cJSON_AddStringToObject(item, "name", name) &&
           cJSON_AddBoolToObject(item, "to", to_on) &&
           cJSON_AddNumberToObject(item, "in_ms", (double)left_ms);
}

static bool add_switches(cJSON *object, gprof_word word, uint64_t bits)
{
    char names[512];
    gprof_switches_format(word, bits, names, sizeof names);
    return cJSON_AddStringToObject(object, gprof_word_names[word], names);
}

static bool add_state(cJSON *answer)
{
    bool whole = true;
    for (gprof_word word = 0; word < GPROF_WORD_COUNT; word++) {
        whole &= add_switches(answer, word, gprof_switch_requested(word));
    }
    cJSON *in_force = cJSON_AddObjectToObject(answer, "in_force");
    whole &= add_switches(in_force, GPROF_WORD_PROFILING, gprof_profiling_flags());
    whole &= add_switches(in_force, GPROF_WORD_DUMP, gprof_dump_flags());
    whole &= cJSON_AddBoolToObject(answer, "paused", gprof_switch_paused()) != NULL;

    cJSON *timed = cJSON_AddArrayToObject(answer, "timed");
    for (const gprof_switch *row = gprof_switches; timed && row->name; row++) {
        whole &= add_timed(timed, row->word, row->bit, row->name);
    }
    return whole && timed && add_timed(timed, GPROF_WORD_PAUSED, 1, "paused");
}

static char *answer_with(gprof_status status, bool with_state)
{
    cJSON *answer = cJSON_CreateObject();
    const bool whole =
        cJSON_AddNumberToObject(answer, "status", status) &&
        (status == GPROF_OK || cJSON_AddStringToObject(answer, "message", gprof_last_error())) &&
        (!with_state || add_state(answer));
    char *text = whole ? cJSON_PrintUnformatted(answer) : NULL;
    cJSON_Delete(answer);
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
