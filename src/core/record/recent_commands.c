#include "core/record/recent_commands.h"

#include "core/base/lock.h"
#include "core/base/text.h"

#include <string.h>

/* A number's low bits are its slot, and the rest count how often that slot has been taken. */
#define SLOTS 16384
#define TURNS (((gprof_entry)1 << GPROF_RECENT_KIND_SHIFT) / SLOTS)

/* A command may lie in any of so many slots, and replaces the one that was used longest ago. */
#define WAYS 16

#define WORDS (sizeof(gprof_recent_command) / sizeof(uint64_t))

typedef struct slot {
    _Atomic gprof_entry number; /* 0 while the slot is empty or being changed */
    uint32_t turn;
    uint64_t hash;
    _Atomic uint64_t used_at; /* the count of additions at its last use */
    _Atomic size_t word_count;
} slot;

/* A process whose registry has room never touches these, so they take no memory. */
static slot slots[SLOTS];
static _Atomic uint64_t contents[SLOTS][WORDS];
static _Atomic uint64_t additions;

static size_t find_slot(uint64_t hash)
{
    const size_t first = hash % (SLOTS / WAYS) * WAYS;
    size_t oldest = first;
    for (size_t index = first; index < first + WAYS; index++) {
        if (slots[index].number != 0 && slots[index].hash == hash) {
            return index;
        }
        oldest = slots[index].used_at < slots[oldest].used_at ? index : oldest;
    }
    return oldest;
}

/* The number is the same again for as long as the table has the command. */
static gprof_entry add(const gprof_command_entry *command, const char *name)
{
    gprof_recent_command what = {command->kernel_id, command->backend, command->type, ""};
    const size_t length = gprof_text_length(name, GPROF_NAME_MAX);
    memcpy(what.name, name, length);
    uint64_t words[WORDS];
    memcpy(words, &what, sizeof words);
    const size_t count = (offsetof(gprof_recent_command, name) + length) / sizeof *words + 1;
    const uint64_t hash = gprof_hash(words, count * sizeof *words, command->kind);

    gprof_lock(GPROF_LOCK_REGISTRY);
    const size_t index = find_slot(hash);
    slot *place = &slots[index];
    if (place->number == 0 || place->hash != hash) {
        place->number = 0;
        place->hash = hash;
        place->word_count = count;
        for (size_t i = 0; i < count; i++) {
            contents[index][i] = words[i];
        }
        place->number = GPROF_RECENT_COMMAND |
                        (command->kind - GPROF_RECORD_KERNEL) << GPROF_RECENT_KIND_SHIFT |
                        (place->turn++ % TURNS * SLOTS + (gprof_entry)index);
    }
    place->used_at = ++additions;
    const gprof_entry number = place->number;
    gprof_unlock(GPROF_LOCK_REGISTRY);
    return number;
}

gprof_entry gprof_intern_command(const char *backend, gprof_record_kind kind, const char *name,
                                 uint32_t type, uint64_t kernel_id)
{
    const gprof_command_entry command = {
        .kernel_id = kernel_id, .backend = gprof_intern_text(backend), .kind = kind, .type = type};
    const gprof_entry entry = gprof_intern_command_if_room(command, name);
    return entry != 0 ? entry : add(&command, name ? name : "");
}

bool gprof_recent_command_read(gprof_entry command, gprof_recent_command *copy)
{
    const size_t index = command % SLOTS;
    slot *place = &slots[index];
    if (!gprof_command_is_recent(command) || place->number != command) {
        return false;
    }
    GPROF_STORE(place->used_at, GPROF_LOAD(additions));
    const size_t count = place->word_count;
    for (size_t i = 0; i < count; i++) {
        const uint64_t word = contents[index][i];
        memcpy((char *)copy + i * sizeof word, &word, sizeof word);
    }
    /* The slot may have been given away meanwhile, and the copy is then of no use. */
    return place->number == command;
}

gprof_command_names gprof_command_names_of(gprof_entry command)
{
    const gprof_tables *tables = &gprof_registry;
    const gprof_command_entry *entry =
        gprof_tables_find(tables, command, GPROF_ENTRY_COMMAND, sizeof *entry, NULL);
    if (entry) {
        return (gprof_command_names){gprof_tables_text(tables, entry->name),
                                     gprof_tables_text(tables, entry->backend), entry->kernel_id,
                                     entry->name};
    }
    gprof_recent_command copy;
    copy.kernel_id = 0;
    copy.backend = 0;
    if (!gprof_recent_command_read(command, &copy)) {
        return (gprof_command_names){0};
    }
    const char *name =
        (const char *)contents[command % SLOTS] + offsetof(gprof_recent_command, name);
    return (gprof_command_names){name, gprof_tables_text(tables, copy.backend), copy.kernel_id, 0};
}
