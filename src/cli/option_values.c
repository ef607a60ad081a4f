#include "cli/option_values.h"

#include "cli/verbs.h"
#include "core/base/clock.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    uint64_t ns;
} units[] = {
    {"us", GPROF_US},         {"ms", GPROF_MS},           {"s", GPROF_SECOND},
    {"m", 60 * GPROF_SECOND}, {"h", 3600 * GPROF_SECOND}, {"d", 86400 * GPROF_SECOND},
};

void gprof_refuse_option(const struct argp_state *state, const char *message)
{
    gprof_cli_fail(GPROF_EXIT_USAGE, "%s", message);
    argp_state_help(state, stderr, ARGP_HELP_STD_ERR);
}

gprof_duration_text gprof_duration_format(uint64_t ns)
{
    size_t unit = 0;
    while (unit + 1 < GPROF_COUNT(units) && ns >= units[unit + 1].ns) {
        unit++;
    }
    gprof_duration_text result;
    snprintf(result.text, sizeof result.text, "%.4g%s", (double)ns / (double)units[unit].ns,
             units[unit].name);
    return result;
}

uint64_t gprof_duration_option(const struct argp_state *state, const char *text, uint64_t least_ns,
                               uint64_t most_ns)
{
    char *unit = NULL;
    const double number = strtod(text, &unit);
    const bool has_number = unit != text;
    unit += strspn(unit, " ");
    for (size_t i = 0; has_number && i < GPROF_COUNT(units); i++) {
        if (strcmp(unit, units[i].name) != 0) {
            continue;
        }
        const double ns = number * (double)units[i].ns;
        if (ns >= (double)least_ns && ns <= (double)most_ns) {
            return (uint64_t)(ns + 0.5);
        }
        gprof_cli_fail(GPROF_EXIT_USAGE, "'%s' is not between %s and %s", text,
                       gprof_duration_format(least_ns).text, gprof_duration_format(most_ns).text);
        argp_state_help(state, stderr, ARGP_HELP_STD_ERR);
    }
    gprof_cli_fail(GPROF_EXIT_USAGE,
                   "'%s' is no duration: give a number and us, ms, s, m, h or d, such as 2.5s",
                   text);
    argp_state_help(state, stderr, ARGP_HELP_STD_ERR);
    return 0;
}

uint32_t gprof_names_option(const struct argp_state *state, char *list, const char *noun,
                            const char *(*name_of)(size_t bit))
{
    uint32_t bits = 0;
    for (const char *name; (name = strtok_r(list, ", ", &list));) {
        gprof_nearest nearest = {.typed = name};
        size_t bit = 0;
        for (; name_of(bit) && strcasecmp(name_of(bit), name) != 0; bit++) {
            gprof_nearest_offer(&nearest, name_of(bit));
        }
        if (!name_of(bit)) {
            char message[256];
            snprintf(message, sizeof message, "there is no %s '%s'; did you mean '%s'?", noun, name,
                     nearest.name);
            gprof_refuse_option(state, message);
        }
        bits |= UINT32_C(1) << bit;
    }
    return bits;
}
