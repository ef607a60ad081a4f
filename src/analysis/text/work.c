/* Kernels, ops, transfers, calls and counters. */
#include "analysis/text/page.h"

#include <string.h>

/* Kernels that share a name are told apart by the start of their ids. */
void gprof_text_label_kernels(const gprof_text_page *self, size_t limit)
{
    cJSON *kernels = gprof_text_rows(self, "kernels");
    size_t count = 0;
    for (cJSON *kernel = kernels->child; kernel && count++ <= limit; kernel = kernel->next) {
        const char *name = gprof_json_text(kernel, "name");
        bool is_shared = false;
        for (const cJSON *other = kernels->child; other && !is_shared; other = other->next) {
            is_shared = other != kernel && strcmp(gprof_json_text(other, "name"), name) == 0;
        }
        gprof_json_add_textf(kernel, "label", "%s%s%.4s", name, is_shared ? " #" : "",
                             is_shared ? gprof_json_text(kernel, "kernel_id") : "");
        const double spills = gprof_json_number(kernel, "shape.vector_spills") +
                              gprof_json_number(kernel, "shape.scalar_spills");
        if (spills > 0) {
            gprof_json_add_whole(kernel, "spills", spills);
        }
        if (gprof_json_number(kernel, "timed") == 0) {
            cJSON_DeleteItemFromObject(kernel, "total_ns"); /* its 0 is no time */
        } else if (gprof_json_is(kernel, "estimated")) {
            const double error = gprof_json_number(kernel, "error_ns");
            const bool is_known = cJSON_IsNumber(gprof_json_at(kernel, "error_ns"));
            const double share = error / gprof_json_number(kernel, "total_ns");
            gprof_json_add_text(kernel, "error", is_known ? GPROF_AS_SHARE(share) : "?");
        }
    }
}

void gprof_text_kernels(const gprof_text_page *self)
{
    const cJSON *kernels = gprof_text_rows(self, "kernels");
    if (!kernels) {
        return;
    }
    const size_t rows = self->kernel_rows;
    gprof_text_label_kernels(self, rows);
    HEADING(self, "Kernels: %s%s in %s %s",
            gprof_json_is(self->document, "quality.estimated") ? "~" : "",
            GPROF_AS_NS(gprof_text_number(self, "totals.kernel_ns")),
            GPROF_COUNTED(gprof_text_number(self, "totals.launches"), "launch", "launches"));
    gprof_print_table(
        self->out, kernels,
        COLUMNS(TEXT("kernel", "label"), COUNT("count", "count"), ESTIMATE("total", "total_ns"),
                SHARE("+/-", "error"), SHARE("share", "share"), TIME("mean", "mean_ns"), SPREAD,
                FLOPS,
                {"bytes/s", self->detailed ? "bytes_per_s" : "", GPROF_UNIT_BYTES_PER_S, NULL},
                COUNT("vector regs", self->detailed ? "shape.vector_registers" : ""),
                COUNT("scalar regs", self->detailed ? "shape.scalar_registers" : ""),
                COUNT("spills", "spills")),
        rows);
}

void gprof_text_ops(const gprof_text_page *self)
{
    gprof_text_titled(self, "Ops", "ops",
                      COLUMNS(TEXT("op", "name"), COUNT("count", "count"), TIME("host", "total_ns"),
                              TIME("host, own", "self_ns"), COUNT("launches", "launches"),
                              ESTIMATE("kernels", "device_ns"), SHARE("share", "device_share"),
                              FLOPS, SPEED("bytes/s")));
    const gprof_column *columns =
        COLUMNS(TEXT("name", "name"), COUNT("count", "count"), TIME("total", "total_ns"),
                SHARE("share", "share"), TIME("mean", "mean_ns"), SPREAD);
    if (self->detailed) {
        gprof_text_titled(self, "Ops on the host", "ops", columns);
    }
    gprof_text_titled(self, "Spans", "spans", columns);
}

void gprof_text_slowest(const gprof_text_page *self)
{
    gprof_text_titled(self, "Slowest launches", "slowest",
                      COLUMNS(TEXT("kernel", "name"), TIME("time", "duration_ns"), TEXT("op", "op"),
                              ID("step", "step"), ID("queue", "queue"), ID("rank", self->rank)));
}

void gprof_text_transfers(const gprof_text_page *self)
{
    gprof_text_titled(self, "Transfers", "transfers",
                      COLUMNS(TEXT("command", "name"), TEXT("direction", "direction"),
                              COUNT("count", "count"), COUNT("blocking", "blocking"),
                              BYTES("bytes", "bytes"), ESTIMATE("total", "total_ns"),
                              SPEED("bandwidth")));
}

void gprof_text_calls(const gprof_text_page *self)
{
    gprof_text_titled(self, "Driver calls", "api",
                      COLUMNS(TEXT("function", "name"), COUNT("count", "count"),
                              COUNT("failed", "failed"), TIME("total", "total_ns"),
                              SHARE("share", "share"), TIME("mean", "mean_ns"), SPREAD));
    if (self->detailed) {
        gprof_text_titled(self, "Host stalls in the driver", "stalls",
                          COLUMNS(TEXT("cause", "cause"), TEXT("function", "name"),
                                  TEXT("op", "op"), COUNT("count", "count"),
                                  TIME("total", "total_ns"), TIME("max", "max_ns")));
    }
}

void gprof_text_counters(const gprof_text_page *self)
{
    gprof_text_titled(self, "Counters", "counters",
                      COLUMNS(TEXT("counter", "name"), TEXT("unit", "unit"),
                              COUNT("samples", "samples"), ID("min", "min"), ID("mean", "mean"),
                              ID("max", "max")));
}
