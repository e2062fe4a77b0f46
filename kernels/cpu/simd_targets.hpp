#pragma once

// Include before Highway. On x86 this leaves AVX-512, AVX2 and the baseline: the others add build
// time and no speed. Scalable vectors are left out because register blocks are arrays of vectors.
#define HWY_DISABLED_TARGETS                                                                       \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE | \
   HWY_RVV)
