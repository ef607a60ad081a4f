/* Finds and describes the config's keys and the switches, from their own tables. */
#include "cli/run/run.h"

#include "modules.h"

#include <string.h>
#include <strings.h>

const gprof_config_key *gprof_key_at(size_t index)
{
    size_t count = 0;
    const gprof_config_section *const *sections = gprof_config_sections(&count);
    for (size_t i = 0; i < count; i++) {
        for (const gprof_config_key *key = sections[i]->keys; key->name; key++) {
            if (index-- == 0) {
                return key;
            }
        }
    }
    return NULL;
}

const gprof_config_key *gprof_key_find(const char *name)
{
    const gprof_config_key *key = gprof_key_at(0);
    for (size_t i = 1; key && strcasecmp(key->name, name) != 0; i++) {
        key = gprof_key_at(i);
    }
    return key;
}

static void print_form(FILE *out, const gprof_config_key *key)
{
    static const char *const forms[] = {
        [GPROF_KEY_BOOL] = "true|false", [GPROF_KEY_COUNT] = "N",   [GPROF_KEY_NUMBER] = "NUMBER",
        [GPROF_KEY_TEXT] = "TEXT",       [GPROF_KEY_PATH] = "PATH", [GPROF_KEY_LIST] = "A,B",
        [GPROF_KEY_STEPS] = "10-20,50",
    };
    if (key->type != GPROF_KEY_CHOICE) {
        fputs(forms[key->type], out);
        return;
    }
    for (const char *const *choice = key->choices; *choice; choice++) {
        fprintf(out, "%s%s", choice == key->choices ? "" : "|", *choice);
    }
}

void gprof_print_keys(FILE *out)
{
    fputs("Keys for --set KEY=VALUE. In a config file, \"a.b\" is {\"a\": {\"b\": VALUE}}.\n\n",
          out);
    const gprof_config_key *key = NULL;
    for (size_t i = 0; (key = gprof_key_at(i)); i++) {
        fprintf(out, "  %s=", key->name);
        print_form(out, key);
        if (key->initial) {
            fprintf(out, "  (default %s)", key->initial);
        }
        fprintf(out, "\n      %s\n", key->help);
    }
}

void gprof_print_switches(FILE *out)
{
    for (gprof_word word = 0; word < GPROF_WORD_COUNT; word++) {
        fprintf(out, "Switches for --%s%s:\n", gprof_word_names[word],
                word == GPROF_WORD_PROFILING ? " (* on by default)" : "");
        for (const gprof_switch *each = gprof_switches; each->name; each++) {
            const bool usual =
                word == GPROF_WORD_PROFILING && (each->bit & GPROF_RUN_DEFAULT_PROFILING);
            if (each->word == word) {
                fprintf(out, " %c%-15s %s\n", usual ? '*' : ' ', each->name, each->help);
            }
        }
        fputc('\n', out);
    }
}
