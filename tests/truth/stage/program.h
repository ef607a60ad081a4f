/* Programs of many shapes, drawn from a seed. A test draws a shape, sets what it needs to be sure
 * of or wants planted, and runs it:
 *
 *     truth_shape shape = truth_draw(seed);
 *     shape.stall = (truth_periodic){.every = 8, .amount = 30 * MS};
 *     const truth *played = truth_run(&shape, "a.gprof");
 *     const cJSON *report = truth_report("a.gprof");
 *
 * A step is: host work in the range "prepare"; an upload; the layers; with `trains`, the layers
 * backwards and the kernel "sgd"; a wait or a read-back; and host work between steps. A layer is
 * the range "layerN" inside "model", and holds the ranges "attention" and "mlp", which launch the
 * kernels "KIND_scores", "norm" and "matmul". */
#ifndef GPROF_TESTS_TRUTH_PROGRAM_H
#define GPROF_TESTS_TRUTH_PROGRAM_H

#include "truth/stage/random.h"
#include "truth/stage/stage.h"

/* It happens in the last of every so many steps; never if `every` is 0. */
typedef struct truth_periodic {
    unsigned every;
    uint64_t amount;
} truth_periodic;

typedef struct truth_shape {
    uint64_t seed; /* decides what belongs to the program: each kernel's time, each step's size */
    uint64_t run;  /* decides the noise, so two values give two runs of one program */
    truth_setting setting;

    unsigned steps;
    bool marked;        /* its steps are told to gprof */
    bool named;         /* and their kinds */
    unsigned prefill;   /* the first of every so many steps is a "prefill", not a "decode"; or 0 */
    double prefill_by;  /* its kernels take so many times as long */
    unsigned layers;    /* at least 1 */
    bool ranges;        /* it marks ranges, and phases if it trains */
    bool trains;        /* in the phases data, forward, backward and update */
    bool worker;        /* a thread of its own launches the backward pass */
    unsigned loaders;   /* threads that spend all their time in the data phase, awaited by nobody */
    unsigned devices;   /* the layers are dealt out to the devices, and then to their queues, */
    unsigned queues;    /* which do not wait for each other */
    uint64_t kernel_ns; /* each kernel takes from half of this to twice it */
    uint64_t launch_ns; /* the host's work before each launch */
    uint64_t prepare_ns;
    uint64_t between_ns;
    uint64_t upload_ns;  /* 0 for no upload */
    unsigned wait_every; /* steps; 0 waits only once, at the end */
    bool reads_back;     /* the wait ends with a blocking read */

    /* Start-up: before the first step, an upload of the weights; in it, a build. 0 for neither. */
    uint64_t load_ns;
    uint64_t build_ns;

    /* The program's own unevenness, as shares of a step's kernels. Every run has the same. */
    double uneven; /* each step is up to this much larger or smaller */
    double growth; /* the last step is this much larger than the first */

    /* Noise, as standard deviations of a share. */
    double jitter; /* of each duration by itself */
    double drift;  /* of all durations in a step together */
    double memory; /* how much of one step's drift the next one has, from 0 to below 1 */

    /* Faults and slowdowns, of which truth_draw() plants none. */
    truth_periodic stall;   /* nanoseconds on the host, in the range "checkpoint" */
    truth_periodic rebuild; /* nanoseconds in a build */
    truth_periodic leak;    /* bytes that are never freed */
    const char *slow;       /* a kernel, "kernels", "prefill", "prepare", "write" or "everything" */
    double slow_by;         /* it takes this share longer */
    uint64_t variant;       /* of every kernel: another value is an edit of their code */
    unsigned hole_from;     /* the recording is paused for `hole_steps` steps from this one */
    unsigned hole_steps;
    unsigned dies_in; /* it is killed in this step, unless that is 0 */
} truth_shape;

truth_shape truth_draw(uint64_t seed);

/* A plain program with no noise or start-up, to build one case on: 40 marked steps, each of which
 * keeps one device busy and waits for it. */
truth_shape truth_plain(void);

const truth *truth_run(const truth_shape *given, const char *path);

#endif
