#include "configure.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "modules.h"
#include "sinks/live.h"
#include "subscribers/memory.h"
#include "switch/recording.h"

static gprof_status add_options(gprof_draft *draft, const gprof_options *options)
{
    gprof_status status = GPROF_OK;
    if (options->config_file) {
        status = gprof_draft_add_file(draft, options->config_file);
    }
    if (status == GPROF_OK && options->config_json) {
        status = gprof_draft_add_json(draft, options->config_json, "config_json");
    }
    if (status == GPROF_OK && options->output) {
        status = gprof_draft_add_text(draft, "output", options->output, "gprof_options");
    }
    gprof_draft_add_switches(draft, GPROF_WORD_PROFILING, 0, options->profiling);
    gprof_draft_add_switches(draft, GPROF_WORD_DUMP, 0, options->dump);
    return status;
}

static gprof_status add_environment(gprof_draft *draft)
{
    uint64_t clear[GPROF_WORD_COUNT];
    uint64_t before[GPROF_WORD_COUNT];
    uint64_t after[GPROF_WORD_COUNT];
    gprof_draft_switches(draft, clear, before);
    const gprof_status status = gprof_draft_add_environment(draft);
    gprof_draft_switches(draft, clear, after);
    for (gprof_word word = 0; status == GPROF_OK && word < GPROF_WORD_COUNT; word++) {
        if (after[word] & ~before[word]) {
            gprof_holders_operator_records();
        }
    }
    return status;
}

static gprof_status fill_draft(gprof_draft *draft, const gprof_wish *wish, bool is_starting)
{
    const bool has_options = wish->options && gprof_holders_take_options(wish->caller);
    gprof_status status = has_options ? add_options(draft, wish->options) : GPROF_OK;
    if (status == GPROF_OK && (has_options || is_starting)) {
        status = add_environment(draft);
    }
    if (status == GPROF_OK && wish->file) {
        status = gprof_draft_add_file(draft, wish->file);
    }
    if (status == GPROF_OK && wish->json) {
        status = gprof_draft_add_json(draft, wish->json, "the config");
    }
    for (gprof_word word = 0; word < GPROF_WORD_COUNT; word++) {
        gprof_draft_add_switches(draft, word, 0, wish->set[word]);
    }
    return status == GPROF_OK ? gprof_draft_check(draft) : status;
}

static gprof_status admit(const gprof_draft *draft, gprof_sequel sequel)
{
    const gprof_status status = gprof_modules_admit(draft);
    if (status == GPROF_OK && sequel.triggers &&
        *(const uint64_t *)gprof_draft_value(draft, "flight.keep_ms") == 0) {
        return gprof_fail(GPROF_ERROR_STATE, GPROF_NO_FLIGHT_RECORDER);
    }
    return status;
}

/* Opening the output is the last thing that can fail, so it comes before any setting is applied. */
static gprof_status configure_recording(const gprof_draft *draft, bool turns_on)
{
    static int64_t rank = -1;
    const gprof_recording_settings *settings =
        gprof_draft_settings(draft, gprof_recording_module.config);
    gprof_set_rank((int64_t)settings->rank);
    const uint32_t generation = gprof_pages_generation();
    const gprof_status status = gprof_recorder_configure(&settings->recorder, turns_on);
    if (generation & 1 && gprof_pages_generation() != generation) {
        gprof_memory_note_new_recording();
    }
    if (status == GPROF_OK) {
        rank = (int64_t)settings->rank;
        gprof_sinks_set_queue_limit(settings->sink_queue_kib * GPROF_KIB);
    }
    gprof_set_rank(rank);
    return status;
}

gprof_status gprof_apply_wish(const gprof_wish *wish, bool is_starting,
                              uint64_t clear[GPROF_WORD_COUNT], uint64_t set[GPROF_WORD_COUNT])
{
    size_t count = 0;
    const gprof_config_section *const *all = gprof_config_sections(&count);
    gprof_draft *draft = gprof_draft_new(all, count);
    if (!draft) {
        return gprof_fail(GPROF_ERROR_LIMIT, "there is no memory for the config");
    }
    gprof_status status = fill_draft(draft, wish, is_starting);
    if (status == GPROF_OK) {
        status = admit(draft, wish->sequel);
    }
    if (status == GPROF_OK) {
        gprof_draft_switches(draft, clear, set);
        status = configure_recording(draft, set[GPROF_WORD_PROFILING] || set[GPROF_WORD_DUMP] ||
                                                wish->sequel.turns_on);
    }
    if (status == GPROF_OK) {
        gprof_draft_apply(draft);
    } else {
        gprof_draft_free(draft);
    }
    return status;
}
