#include "backends/cuda/commands/branches.h"

#include "core/record/note.h"

static void keep_common(gprof_origin *common, const gprof_origin *other)
{
    common->step = common->step == other->step ? common->step : GPROF_NO_STEP;
    common->op = common->op == other->op ? common->op : 0;
    common->phase = common->phase == other->phase ? common->phase : 0;
}

void gprof_cu_branch_find(gprof_cu_branch_search *search, const gprof_pending_list *list,
                          uint32_t graph, uint64_t start_ns)
{
    if (search->graph == graph && search->from_ns <= start_ns && start_ns < search->until_ns) {
        return;
    }
    *search = (gprof_cu_branch_search){.graph = graph, .until_ns = UINT64_MAX};
    bool is_certain = true;
    bool is_on_one_stream = true;
    for (gprof_pending *at = list->oldest; at; at = at->next) {
        gprof_cu_pending *entry = (gprof_cu_pending *)at;
        if (!entry->has_records || !entry->graph || entry->graph->id != graph) {
            continue;
        }
        /* The first is taken even if the clocks put its work a little before it. */
        if (search->replay && at->before_ns > start_ns) {
            search->until_ns = at->before_ns;
            break;
        }
        search->from_ns = search->replay ? at->before_ns : 0;
        if (!search->replay ||
            (entry->follows_idle && entry->stream == search->replay->stream && is_on_one_stream)) {
            search->replay = entry;
            search->origin = entry->origin;
            is_certain = true;
        } else {
            keep_common(&search->origin, &entry->origin);
            is_on_one_stream &= entry->stream == search->replay->stream;
            is_certain = false;
        }
    }
    if (!is_certain) {
        gprof_note_gap("cuda_branches_unplaced",
                       "this CUPTI does not say which of several queued replays ran the work in a "
                       "graph's conditional nodes. That work is counted and timed, but may lack "
                       "its step and op");
    }
}
