#include "subscribers/dump/tensors/masks.h"

#include "subscribers/dump/format/scan.h"
#include "subscribers/dump/format/settings.h"
#include "subscribers/dump/tensors/coverage.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* A kernel that has lost its place is a suspect once more, and is then learnt again. */
static _Atomic gprof_entry learnt[256];
static _Atomic size_t learnt_count;

bool gprof_mask_is_learnt(gprof_entry kernel)
{
    for (size_t i = 0; kernel != 0 && i < GPROF_COUNT(learnt); i++) {
        if (learnt[i] == kernel) {
            return true;
        }
    }
    return false;
}

void gprof_mask_learn(gprof_entry kernel)
{
    if (!gprof_mask_is_learnt(kernel)) {
        learnt[learnt_count++ % GPROF_COUNT(learnt)] = kernel;
    }
}

void gprof_masks_forget(void)
{
    for (size_t i = 0; i < GPROF_COUNT(learnt); i++) {
        learnt[i] = 0;
    }
}

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* The opening brace of the function with this name, or NULL. */
static const char *find_body(const char *source, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = source; length > 0 && (at = strstr(at, name)); at += length) {
        const char *after = at + length + strspn(at + length, " \t\r\n");
        const char *stop = after + strcspn(after, "{};");
        if ((at == source || !is_in_word(at[-1])) && *after == '(' && *stop == '{') {
            return stop;
        }
    }
    return NULL;
}

static bool starts_with_minus_inf(const char *text)
{
    static const char *const infinities[] = {"INFINITY", "HUGE_VAL"};
    /* Its bits as a float, a half and a bfloat16. */
    static const char *const patterns[] = {"0xff800000", "0xfc00", "0xff80"};
    for (size_t i = 0; *text == '-' && i < GPROF_COUNT(infinities); i++) {
        const char *word = text + 1 + strspn(text + 1, " (");
        if (strncmp(word, infinities[i], strlen(infinities[i])) == 0) {
            return true;
        }
    }
    for (size_t i = 0; *text == '0' && i < GPROF_COUNT(patterns); i++) {
        const size_t length = strlen(patterns[i]);
        if (strncasecmp(text, patterns[i], length) == 0 && !isxdigit((unsigned char)text[length])) {
            return true;
        }
    }
    return false;
}

/* Only the kernel's own body counts, since a program may hold a mask and an overflow side by side.
 * A mask that this misses, behind a macro say, is a suspect until its -inf is absorbed. */
static bool spells_minus_inf(const gprof_launch *launch)
{
    const char *source = launch->program ? launch->program->source : NULL;
    const char *at = source ? find_body(source, launch->subject.kernel) : NULL;
    for (size_t depth = 0; at && *at; at++) {
        depth += *at == '{';
        if (*at == '}' && --depth == 0) {
            break;
        }
        if (starts_with_minus_inf(at)) {
            return true;
        }
    }
    return false;
}

/* A causal mask ends each row with one -inf fewer than the row before, down to one, and then may
 * begin again for the next head. Values that overflow do not fall like that. */
static bool is_staircase(const gprof_operand *output)
{
    const gprof_layout *layout = &output->layout;
    uint64_t run = 0;
    uint64_t longest = 0;
    uint64_t last_run = 0;
    uint64_t last_end = 0;
    uint64_t row = 0;
    for (uint64_t index = 0; index <= layout->count; index++) {
        if (index < layout->count &&
            gprof_bad_kind_at(layout->dtype, output->after, index) == GPROF_FOUND_MINUS_INF) {
            run++;
        } else if (run > 0) {
            longest = longest ? longest : run;
            row = row == 0 && last_run > 1 ? index - last_end : row;
            if (last_run > 1 ? run != last_run - 1 || index - last_end != row : run != longest) {
                return false;
            }
            last_run = run;
            last_end = index;
            run = 0;
        }
    }
    return row > 0 && last_run == 1 && last_end % row == 0;
}

const char *gprof_mask_declared(const gprof_launch *launch, const gprof_operand *output)
{
    if (gprof_dump_is_mask(launch->subject.kernel, launch->subject.op, output->name)) {
        return "dumps.masks lists it";
    }
    if (gprof_bad_argument(launch, GPROF_FOUND_MINUS_INF)) {
        return "-inf is one of its arguments";
    }
    if (spells_minus_inf(launch)) {
        return "its source spells out -inf";
    }
    return is_staircase(output) ? "its -inf form the triangle of a causal mask" : NULL;
}
