#pragma once

// Include before Highway. On x86 this leaves AVX-512, AVX2 and the baseline: the others add build
// time and no speed. Scalable vectors are left out because register blocks are arrays of vectors.
// A file that defines CONTACTNET_COUNTS_BITS also gets the AVX-512 with vector population counts.
#ifdef CONTACTNET_COUNTS_BITS
#define CONTACTNET_IDLE_TARGETS 0
#else
#define CONTACTNET_IDLE_TARGETS HWY_AVX3_DL
#endif
#define HWY_DISABLED_TARGETS                                                                     \
  (CONTACTNET_IDLE_TARGETS | HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | \
   HWY_ALL_SVE | HWY_RVV)
