#include "subscribers/metrics/exposition.h"

#include "core/base/clock.h"
#include "core/base/escape.h"
#include "core/base/text.h"
#include "subscribers/meters/meters.h"

#include <inttypes.h>
#include <string.h>

#define LABEL_BYTES 256

void gprof_expose_family(gprof_exposition *page, const char *name, const char *type,
                         const char *help)
{
    page->family = name;
    fprintf(page->out, "# HELP gprof_%s %s\n# TYPE gprof_%s %s\n", name, help, name, type);
}

/* Gives valid UTF-8 with no control characters but line ends. `shown` comes zeroed. */
static void make_showable(char *shown, size_t capacity, const char *text)
{
    char copy[LABEL_BYTES];
    gprof_text_copy(copy, sizeof copy, text);
    FILE *out = fmemopen(shown, capacity, "w");
    if (out) {
        for (char *rest = copy; rest;) {
            gprof_put_terminal(out, strsep(&rest, "\n"));
            fputs(rest ? "\n" : "", out);
        }
        fclose(out);
    }
}

static void put_value(FILE *out, const char *text)
{
    if (!text) {
        fputs("\"" GPROF_METER_OTHER "\"", out);
        return;
    }
    char shown[GPROF_ESCAPED_MAX(LABEL_BYTES)] = "";
    make_showable(shown, sizeof shown, text);
    fputc('"', out);
    for (const char *at = shown; *at; at++) {
        if (strchr("\\\"\n", *at)) {
            fputc('\\', out);
        }
        fputc(*at == '\n' ? 'n' : *at, out);
    }
    if (strcmp(shown, text) != 0 || strcmp(text, GPROF_METER_OTHER) == 0) {
        fprintf(out, " [%016" PRIx64 "]", gprof_hash(text, strlen(text), 0));
    }
    fputc('"', out);
}

void gprof_expose_sample(const gprof_exposition *page, const char *suffix)
{
    fprintf(page->out, "gprof_%s%s{process=", page->family, suffix);
    put_value(page->out, page->process);
}

void gprof_expose_label(const gprof_exposition *page, const char *name, const char *text)
{
    fprintf(page->out, ",%s=", name);
    put_value(page->out, text);
}

static void put_seconds(FILE *out, uint64_t ns)
{
    fprintf(out, "%" PRIu64, ns / GPROF_SECOND);
    uint64_t fraction = ns % GPROF_SECOND;
    int digits = 9;
    for (; fraction != 0 && fraction % 10 == 0; fraction /= 10) {
        digits--;
    }
    if (fraction != 0) {
        fprintf(out, ".%0*" PRIu64, digits, fraction);
    }
}

void gprof_expose_bound(const gprof_exposition *page, uint64_t ns)
{
    fputs(",le=\"", page->out);
    if (ns == UINT64_MAX) {
        fputs("+Inf", page->out);
    } else {
        put_seconds(page->out, ns);
    }
    fputc('"', page->out);
}

void gprof_expose_number(const gprof_exposition *page, int64_t value)
{
    fprintf(page->out, "} %" PRId64 "\n", value);
}

void gprof_expose_seconds(const gprof_exposition *page, uint64_t ns)
{
    fputs("} ", page->out);
    put_seconds(page->out, ns);
    fputc('\n', page->out);
}
