/* Who opens the GPU's driver while `run`'s program runs. If ROCr never loads gprof, that is the
 * only sign of why. It costs nothing until the device file is opened. */
#ifndef GPROF_CLI_HSA_OPENERS_H
#define GPROF_CLI_HSA_OPENERS_H

/* A later one says more. */
typedef enum gprof_hsa_opener {
    GPROF_HSA_OPENER_NONE,
    GPROF_HSA_OPENER_UNCLEAR,         /* it could not be watched or looked into, or was gone */
    GPROF_HSA_OPENER_BYPASSES,        /* it has no ROCr */
    GPROF_HSA_OPENER_LOST_PERMISSION, /* its ROCr leaves tools to rocprofiler-sdk */
    GPROF_HSA_OPENER_LOST_LIST        /* it was started without our variables */
} gprof_hsa_opener;

void gprof_hsa_watch_openers(void);
void gprof_hsa_stop_watching_openers(void);
gprof_hsa_opener gprof_hsa_opener_seen(void);

#endif
