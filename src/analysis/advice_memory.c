/* The rules about memory and objects that pile up. What a program holds until it exits is no fault.
 */
#include "analysis/advice.h"
#include "analysis/format.h"

#include <stdlib.h>

/* The sites that pile up. */
typedef struct pile {
    const cJSON *foremost;
    double count;
    double bytes;
    double steady_bytes;
} pile;

static pile pile_at(const cJSON *document, const char *path)
{
    pile found = {0};
    /* A killed program had no chance to clean up. */
    if (!gprof_json_is(document, "quality.closed")) {
        return found;
    }
    GPROF_JSON_EACH (site, gprof_json_at(document, path)) {
        if (gprof_json_is(site, "piles_up")) {
            const double steady_bytes = gprof_json_number(site, "steady_bytes");
            if (!found.foremost ||
                steady_bytes > gprof_json_number(found.foremost, "steady_bytes")) {
                found.foremost = site;
            }
            found.steady_bytes += steady_bytes;
            found.count += gprof_json_number(site, "count");
            found.bytes += gprof_json_number(site, "bytes");
        }
    }
    return found;
}

static void append_site(char **text, const cJSON *site)
{
    const char *name = gprof_json_text(site, gprof_json_at(site, "type") ? "type" : "name");
    const cJSON *frame = gprof_json_at(site, "stack")->child;
    gprof_append(text, " never released; foremost %s of %s",
                 GPROF_AS_COUNT(gprof_json_number(site, "count")), *name ? name : "no name");
    gprof_append_place(text, " in op ", site);
    if (cJSON_IsNumber(gprof_json_at(site, "first_step"))) {
        gprof_append(text, ", in steps %.0f to %.0f", gprof_json_number(site, "first_step"),
                     gprof_json_number(site, "last_step"));
    }
    gprof_append(text, "%s%s.", frame ? ", from " : "", frame ? frame->valuestring : "");
}

static void add_pile(cJSON *document, const char *rule, const pile *found, const char *message)
{
    gprof_add_finding(document,
                      &(gprof_finding){rule, "warning",
                                       "Release each when it is done with: these pile up as the "
                                       "run goes on.",
                                       .source = found->foremost},
                      "%s", message);
}

static const struct {
    const char *path;
    const char *what;
} growths[] = {
    {"memory.growth", "The drivers' live memory"},
    {"memory.pool_growth", "The memory in use in pools"},
};

static bool is_leaked(const cJSON *growth, const pile *leaks)
{
    const double bytes = gprof_json_number(growth, "last_floor_bytes") -
                         gprof_json_number(growth, "first_floor_bytes");
    return gprof_json_is(growth, "climbs") && leaks->steady_bytes >= bytes / 2;
}

static void append_growth(char **text, const cJSON *growth, const char *what)
{
    gprof_append(text, "%s%s grew by %s a step, from %s to %s over %s steady steps.",
                 *text ? " " : "", what,
                 GPROF_AS_BYTES(gprof_json_number(growth, "floor_bytes_per_step")),
                 GPROF_AS_BYTES(gprof_json_number(growth, "first_floor_bytes")),
                 GPROF_AS_BYTES(gprof_json_number(growth, "last_floor_bytes")),
                 GPROF_AS_COUNT(gprof_json_number(growth, "steps")));
}

/* Leaks that account for a growth are its cause, so their finding tells of it too. */
static void check_leaks(cJSON *document, const pile *leaks)
{
    char *text = NULL;
    gprof_append(&text, "%s in %s %s", GPROF_AS_BYTES(leaks->bytes),
                 GPROF_COUNTED(leaks->count, "allocation was", "allocations were"));
    append_site(&text, leaks->foremost);
    if (leaks->steady_bytes < leaks->bytes) {
        gprof_append(&text, " Of that, the steady steps made %s.",
                     GPROF_AS_BYTES(leaks->steady_bytes));
    }
    for (size_t i = 0; i < GPROF_COUNT(growths); i++) {
        const cJSON *growth = gprof_json_at(document, growths[i].path);
        if (is_leaked(growth, leaks)) {
            append_growth(&text, growth, growths[i].what);
        }
    }
    add_pile(document, "memory_leak", leaks, text);
    free(text);
}

/* Pools take their blocks from the drivers, and know better what fills them. */
static bool feeds_pools(const cJSON *document, const cJSON *growth)
{
    const cJSON *pools = gprof_json_at(document, "memory.pool_growth");
    return growth != pools && gprof_json_is(pools, "climbs") &&
           gprof_json_number(pools, "floor_bytes_per_step") >=
               gprof_json_number(growth, "floor_bytes_per_step") / 2;
}

static void check_growth(cJSON *document, const cJSON *growth, const char *what, const pile *leaks)
{
    char *text = NULL;
    append_growth(&text, growth, what);
    const cJSON *grower = gprof_json_at(growth, "grower");
    if (gprof_json_number(grower, "bytes") > 0) {
        gprof_append(&text, " The holder that grew most, by %s, is \"%s\"",
                     GPROF_AS_BYTES(gprof_json_number(grower, "bytes")),
                     gprof_json_text(grower, "name"));
        const bool has_op = gprof_append_place(&text, " from op ", grower);
        gprof_append(&text, "%s.", has_op ? "" : ", allocated outside every range");
    }
    gprof_add_finding(document,
                      &(gprof_finding){"memory_growth", "warning",
                                       "Release what each step allocates, unless it is a cache "
                                       "that is meant to grow.",
                                       .source = growth,
                                       .part_of = is_leaked(growth, leaks)        ? "memory_leak"
                                                  : feeds_pools(document, growth) ? "memory_growth"
                                                                                  : NULL},
                      "%s", text);
    free(text);
}

void gprof_advise_on_memory(cJSON *document)
{
    /* A partial record may lack the releases. */
    if (gprof_json_is(document, "memory.partial")) {
        return;
    }
    const pile leaks = pile_at(document, "memory.leak_sites");
    if (leaks.foremost) {
        check_leaks(document, &leaks);
    }
    for (size_t i = 0; i < GPROF_COUNT(growths); i++) {
        const cJSON *growth = gprof_json_at(document, growths[i].path);
        if (gprof_json_is(growth, "climbs")) {
            check_growth(document, growth, growths[i].what, &leaks);
        }
    }
    const pile objects = pile_at(document, "memory.objects");
    if (objects.foremost) {
        char *text = NULL;
        gprof_append(&text, "%s %s", GPROF_COUNTED(objects.count, "object was", "objects were"));
        append_site(&text, objects.foremost);
        add_pile(document, "unreleased_objects", &objects, text);
        free(text);
    }
}
