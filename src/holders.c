#include "holders.h"

#include "switch/switch.h"

#include <gprof/gprof.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>

static _Atomic unsigned inits;
static _Atomic bool application_holds;
static _Atomic bool application_records;   /* as of the first init */
static _Atomic unsigned application_inits; /* that no shutdown of its own has undone */

/* Those who have turned a switch on and have not shut down since; 0 for none. */
static _Atomic gprof_party recording_for[16];

/* The newest ones, each as id * 2 + kind; 0 for none. Far fewer can exist at once. */
static _Atomic uint64_t callbacks[256];
static _Atomic gprof_party callback_owners[GPROF_COUNT(callbacks)];
static _Atomic size_t callback_count;

typedef struct search {
    uintptr_t code;
    gprof_party found;
} search;

static int visit_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    search *state = context;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            state->code - (module->dlpi_addr + segment->p_vaddr) < segment->p_memsz) {
            /* A script's calls, as through ctypes, all come out of libffi. */
            const bool is_library = (uintptr_t)module->dlpi_phdr != getauxval(AT_PHDR) &&
                                    !strstr(module->dlpi_name, "/libffi");
            state->found = is_library ? (gprof_party)module->dlpi_phdr : GPROF_PARTY_APPLICATION;
            return 1;
        }
    }
    return 0;
}

gprof_party gprof_party_at(const void *code)
{
    search state = {(uintptr_t)code, GPROF_PARTY_APPLICATION};
    dl_iterate_phdr(visit_module, &state);
    return state.found;
}

static void start_recording_for(gprof_party party)
{
    for (size_t i = 0; i < GPROF_COUNT(recording_for); i++) {
        gprof_party there = 0;
        if (atomic_compare_exchange_strong(&recording_for[i], &there, party) || there == party) {
            return;
        }
    }
}

/* The application's shutdown speaks for everybody. */
static void stop_recording_for(gprof_party party)
{
    for (size_t i = 0; i < GPROF_COUNT(recording_for); i++) {
        if (recording_for[i] == party || party == GPROF_PARTY_APPLICATION) {
            recording_for[i] = 0;
        }
    }
}

static bool is_any_switch_on(void)
{
    return gprof_switch_requested(GPROF_WORD_PROFILING) || gprof_switch_requested(GPROF_WORD_DUMP);
}

static bool is_guest_of_a_recording(gprof_party caller)
{
    bool for_another = false;
    for (size_t i = 0; i < GPROF_COUNT(recording_for); i++) {
        for_another |= recording_for[i] != 0 && recording_for[i] != caller;
    }
    return for_another && caller != GPROF_PARTY_APPLICATION && application_inits == 0 &&
           is_any_switch_on();
}

void gprof_holders_operator_records(void)
{
    start_recording_for(GPROF_PARTY_OPERATOR);
}

void gprof_holders_use(gprof_party caller, bool turns_on)
{
    if (turns_on) {
        start_recording_for(caller);
    }
    if (inits == 0) {
        application_holds = true;
    } else if (turns_on && !application_records) {
        application_holds = false;
    }
}

void gprof_holders_add_callback(gprof_party caller, gprof_callback_kind kind, uint64_t id)
{
    if (inits != 0) {
        const size_t slot = callback_count++ % GPROF_COUNT(callbacks);
        callback_owners[slot] = caller;
        callbacks[slot] = id * 2 + kind;
    }
}

bool gprof_holders_take_options(gprof_party caller)
{
    return inits == 0 && !(application_holds && is_any_switch_on()) &&
           !is_guest_of_a_recording(caller);
}

void gprof_holders_init(gprof_party caller, bool turns_on)
{
    if (inits++ == 0) {
        application_records = application_holds && is_any_switch_on();
    }
    if (caller == GPROF_PARTY_APPLICATION) {
        application_inits++;
    }
    gprof_holders_use(caller, turns_on);
}

gprof_remaining gprof_holders_shutdown(gprof_party caller)
{
    stop_recording_for(caller);
    if (inits == 0) {
        application_holds = false;
        return GPROF_REMAINING_NOBODY;
    }
    if (caller == GPROF_PARTY_APPLICATION && application_inits != 0) {
        application_inits--;
    }
    if (--inits != 0) {
        return GPROF_REMAINING_INITS;
    }
    const bool goes_on = application_holds || is_guest_of_a_recording(caller);
    application_inits = 0;
    return goes_on ? GPROF_REMAINING_APPLICATION : GPROF_REMAINING_NOBODY;
}

void gprof_holders_remove_callbacks(gprof_party caller)
{
    for (size_t i = 0; i < GPROF_COUNT(callbacks); i++) {
        const uint64_t callback = atomic_exchange(&callbacks[i], 0);
        if (callback_owners[i] == GPROF_PARTY_APPLICATION && caller != GPROF_PARTY_APPLICATION) {
            continue;
        }
        if (callback % 2 == GPROF_CALLBACK_SUBSCRIBER) {
            gprof_remove_subscriber(callback / 2);
        } else if (callback != 0) {
            gprof_remove_sink(callback / 2);
        }
    }
}

void gprof_holders_reset(void)
{
    inits = 0;
    application_inits = 0;
    application_holds = false;
    stop_recording_for(GPROF_PARTY_APPLICATION);
    for (size_t i = 0; i < GPROF_COUNT(callbacks); i++) {
        callbacks[i] = 0;
    }
}
