#include "subscribers/metrics/page.h"

#include "subscribers/meters/spans.h"
#include "subscribers/meters/steps.h"
#include "subscribers/metrics/cpu_time.h"
#include "subscribers/metrics/work.h"

/* For each delta counter: its value at the fork that made this process, and the most since. */
static int64_t inherited[GPROF_COUNTER_LIMIT];
static int64_t highest[GPROF_COUNTER_LIMIT];

static void put_single(gprof_exposition *page, const char *name, const char *type, const char *help,
                       uint64_t value)
{
    gprof_expose_family(page, name, type, help);
    gprof_expose_sample(page, "");
    gprof_expose_number(page, (int64_t)value);
}

/* Prometheus takes any fall of a counter for a restart, and a host may add a negative amount. */
static int64_t value_of(uint32_t index)
{
    const int64_t value = gprof_counter_read(index);
    if (gprof_counter_at(index)->kind != GPROF_COUNTER_DELTA) {
        return value;
    }
    const int64_t own = (int64_t)((uint64_t)value - (uint64_t)inherited[index]);
    highest[index] = GPROF_MAX(highest[index], own);
    return highest[index];
}

static void put_builtins(gprof_exposition *page)
{
    for (uint32_t index = 0; index < GPROF_BUILTIN_COUNT; index++) {
        const gprof_counter_info *info = gprof_counter_at(index);
        if (GPROF_PAGE_BUILTINS >> index & 1) {
            const bool is_delta = info->kind == GPROF_COUNTER_DELTA;
            char name[64];
            snprintf(name, sizeof name, "%s_%s", info->name, is_delta ? "total" : info->unit);
            put_single(page, name, is_delta ? "counter" : "gauge", info->description,
                       (uint64_t)value_of(index));
        }
    }
}

static void put_host_counters(gprof_exposition *page, gprof_counter_kind kind)
{
    for (uint32_t index = GPROF_BUILTIN_COUNT; index < gprof_counter_count(); index++) {
        const gprof_counter_info *info = gprof_counter_at(index);
        if (info->kind == kind) {
            gprof_expose_sample(page, "");
            gprof_expose_label(page, "category", info->category);
            gprof_expose_label(page, "name", info->name);
            gprof_expose_label(page, "unit", info->unit ? info->unit : "");
            gprof_expose_number(page, value_of(index));
        }
    }
}

/* The count is the buckets' own sum, so the two agree even while threads add to them. */
static void put_meter(gprof_exposition *page, const char *label, const char *name,
                      const gprof_meter *meter)
{
    uint64_t counts[GPROF_METER_BOUNDS + 1];
    uint64_t count = 0;
    for (size_t i = 0; i < GPROF_COUNT(counts); i++) {
        count += meter->counts[i];
        counts[i] = count;
    }
    if (count == 0) {
        return;
    }
    for (size_t i = 0; i < GPROF_COUNT(counts); i++) {
        gprof_expose_sample(page, "_bucket");
        gprof_expose_label(page, label, name);
        gprof_expose_bound(page, i < GPROF_METER_BOUNDS ? gprof_meter_bounds_ns[i] : UINT64_MAX);
        gprof_expose_number(page, (int64_t)counts[i]);
    }
    gprof_expose_sample(page, "_sum");
    gprof_expose_label(page, label, name);
    gprof_expose_seconds(page, meter->total_ns);
    gprof_expose_sample(page, "_count");
    gprof_expose_label(page, label, name);
    gprof_expose_number(page, (int64_t)count);
}

static void put_meters(gprof_exposition *page, const char *label, const gprof_meter *meters,
                       size_t count)
{
    for (size_t i = 0; i + 1 < count; i++) {
        if (meters[i].is_named) {
            put_meter(page, label, meters[i].name, &meters[i]);
        }
    }
    put_meter(page, label, NULL, &meters[count - 1]);
}

static void put_devices(gprof_exposition *page)
{
    for (size_t place = 0; place < GPROF_DEVICE_PLACES; place++) {
        const gprof_device_entry *device =
            gprof_tables_find(&gprof_registry, gprof_device_in_place(place), GPROF_ENTRY_DEVICE,
                              sizeof *device, NULL);
        if (device) {
            char id[16];
            snprintf(id, sizeof id, "%u", device->id);
            gprof_expose_sample(page, "");
            gprof_expose_label(page, "device", id);
            gprof_expose_label(page, "name", gprof_tables_text(&gprof_registry, device->name));
            gprof_expose_seconds(page, gprof_metrics_work.busy[place].ns);
        }
    }
}

static void put_ranking(gprof_exposition *page, const char *label, const gprof_ranking *ranking,
                        bool as_time)
{
    for (size_t i = 0; i <= GPROF_RANKING_KNOWN; i++) {
        const gprof_ranked *row = i < GPROF_RANKING_KNOWN ? &ranking->rows[i] : NULL;
        if (row && !row->is_listed) {
            continue;
        }
        const gprof_balance *balance = row ? &row->balance : &ranking->other;
        gprof_expose_sample(page, "");
        gprof_expose_label(page, label, row ? row->name : NULL);
        if (as_time) {
            gprof_expose_seconds(page, balance->ns);
        } else {
            gprof_expose_number(page, (int64_t)balance->count);
        }
    }
}

static void put_work(gprof_exposition *page)
{
    const gprof_metered_work *work = &gprof_metrics_work;
    gprof_expose_family(page, "device_busy_seconds_total", "counter",
                        "Time in which the device ran any command");
    put_devices(page);
    gprof_expose_family(page, "kernel_launches_total", "counter", "Launches of the top kernels");
    put_ranking(page, "kernel", &work->kernels, false);
    gprof_expose_family(page, "kernel_seconds_total", "counter", "Device time of the top kernels");
    put_ranking(page, "kernel", &work->kernels, true);
    gprof_expose_family(page, "op_launches_total", "counter", "Launches of the top ops");
    put_ranking(page, "op", &work->ops, false);
    gprof_expose_family(page, "op_seconds_total", "counter", "Device time of the top ops' kernels");
    put_ranking(page, "op", &work->ops, true);
}

static void put_trouble(gprof_exposition *page)
{
    put_single(page, "faults_total", "counter", "Device faults, and commands and waits that failed",
               gprof_metrics_work.faults);
    put_single(page, "hangs_total", "counter", "Queues that the exception dumps found stuck",
               gprof_hangs_found);
    put_single(page, "overflows_total", "counter",
               "Launches in which the overflow dump found a new NaN or Inf", gprof_overflows_found);
}

static void put_own(gprof_exposition *page, bool is_running, uint64_t failed_writes)
{
    const gprof_metered_work *work = &gprof_metrics_work;
    put_single(page, "timed_commands_total", "counter", "Commands that were timed", work->timed);
    put_single(page, "sampled_out_commands_total", "counter",
               "Commands whose time is estimated, to keep within the overhead budget",
               work->sampled_out);
    put_single(page, "untimeable_commands_total", "counter",
               "Commands whose time is missing, since the driver gave none that can be true",
               work->untimeable);
    put_single(page, "lost_spans_total", "counter",
               "Spans that were forgotten, since too many were open", gprof_spans_forgotten);
    put_single(page, "failed_writes_total", "counter", "Times that this file could not be written",
               failed_writes);
    gprof_expose_family(page, "thread_cpu_seconds_total", "counter",
                        "Processor time of gprof's own threads");
    gprof_expose_sample(page, "");
    gprof_expose_seconds(page, gprof_workers_cpu_ns());
    put_single(page, "running", "gauge", "1, or 0 in the last figures that the process wrote",
               is_running);
}

void gprof_metrics_page(gprof_exposition *page, bool is_running, uint64_t failed_writes)
{
    put_builtins(page);
    gprof_expose_family(page, "host_total", "counter", "The program's own delta counters");
    put_host_counters(page, GPROF_COUNTER_DELTA);
    gprof_expose_family(page, "host_level", "gauge", "The program's own absolute counters");
    put_host_counters(page, GPROF_COUNTER_ABSOLUTE);
    gprof_expose_family(page, "step_seconds", "histogram",
                        "The host's time in steps, by the kernels that they launch");
    put_meters(page, "kind", gprof_step_meters, GPROF_STEP_METERS);
    gprof_expose_family(page, "span_seconds", "histogram", "The lengths of spans");
    put_meters(page, "span", gprof_span_meters, GPROF_SPAN_METERS);
    put_work(page);
    put_trouble(page);
    put_own(page, is_running, failed_writes);
}

void gprof_metrics_page_forked(void)
{
    for (uint32_t index = 0; index < gprof_counter_count(); index++) {
        const bool is_delta = gprof_counter_at(index)->kind == GPROF_COUNTER_DELTA;
        inherited[index] = is_delta ? gprof_counter_read(index) : 0;
        highest[index] = 0;
    }
    gprof_hangs_found = 0;
    gprof_overflows_found = 0;
    gprof_workers_cpu_forked();
}
