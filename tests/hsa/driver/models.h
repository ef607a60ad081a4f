/* The kernels that the simulated driver can run. A kernel names its model with MODEL(), which puts
 * a constant into its code. Any other kernel finishes at once, having done nothing. */
#ifndef GPROF_TESTS_HSA_MODELS_H
#define GPROF_TESTS_HSA_MODELS_H

#define MODEL_SPIN 0x6d6f6401  /* (uint microseconds) */
#define MODEL_SCALE 0x6d6f6402 /* (float *out, const float *in, float factor) */
#define MODEL_ADD 0x6d6f6403   /* (float *out, const float *a, const float *b) */
#define MODEL_POLL 0x6d6f6404  /* (volatile uint *flag): ends once that is not 0 */

#define MODEL(tag)                                                      \
    do {                                                                \
        unsigned unused;                                                \
        __asm__ volatile("s_mov_b32 %0, %1" : "=s"(unused) : "i"(tag)); \
    } while (0)

#endif
