/* The locks, with their assertions on whatever the build's type. */
#include "calls/toy.h"
#include "support/support.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

GPROF_BACKEND_LOCK(toy_lock);

static const gprof_function toy_function = {.name = "toy"};
GPROF_BACKEND_LOCK(other_toy_lock);

static void abort_quietly(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    cr_assert(freopen("/dev/null", "w", stderr));
}

TestSuite(locks, .init = abort_quietly);

Test(locks, each_can_be_taken_in_order_and_a_driver_called_afterwards)
{
    const gprof_lock_id order[] = {GPROF_LOCK_SWITCH, toy_lock, GPROF_LOCK_HANDLES, GPROF_LOCK_LOG};
    for (size_t i = 0; i < GPROF_COUNT(order); i++) {
        gprof_lock(order[i]);
    }
    for (size_t i = GPROF_COUNT(order); i-- > 0;) {
        gprof_unlock(order[i]);
    }
    cr_assert_eq(toy_call(&toy_function, 7), 7);
    cr_assert_neq(toy_lock, other_toy_lock);
}

Test(locks, the_wrong_order_aborts, .signal = SIGABRT)
{
    gprof_lock(GPROF_LOCK_REGISTRY);
    gprof_lock(toy_lock);
}

Test(locks, taking_one_twice_aborts, .signal = SIGABRT)
{
    gprof_lock(toy_lock);
    gprof_lock(toy_lock);
}

Test(locks, holding_two_backends_locks_aborts, .signal = SIGABRT)
{
    gprof_lock(GPROF_MIN(toy_lock, other_toy_lock));
    gprof_lock(GPROF_MAX(toy_lock, other_toy_lock));
}

Test(locks, a_driver_call_under_a_lock_aborts, .signal = SIGABRT)
{
    gprof_lock(toy_lock);
    toy_call(&toy_function, 7);
}

static volatile sig_atomic_t handled;

static void use_gprof(int number)
{
    gprof_lock(GPROF_LOCK_SWITCH);
    gprof_unlock(GPROF_LOCK_SWITCH);
    handled = toy_call(&toy_function, number);
}

Test(locks, a_hosts_handler_that_interrupts_a_holder_does_not_abort)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = use_gprof}, NULL);
    gprof_lock(toy_lock);
    raise(SIGUSR1);
    gprof_unlock(toy_lock);
    cr_assert_eq(handled, SIGUSR1);
}

enum {
    THREADS = 4,
    TURNS = 20000
};

static void *count_up(void *counter)
{
    for (int turn = 0; turn < TURNS; turn++) {
        gprof_lock(toy_lock);
        ++*(int *)counter;
        gprof_unlock(toy_lock);
    }
    return NULL;
}

/* ThreadSanitizer reports a race here unless it sees the lock's ordering. */
Test(locks, plain_data_is_safe_under_a_lock)
{
    int counter = 0;
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, count_up, &counter), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    cr_assert_eq(counter, THREADS * TURNS);
}
