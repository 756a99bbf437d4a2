// The masks of `Dropout` in src/backend/ops.rs, bit for bit.
#pragma once
#include "quad.cuh"

struct Dropout {
  u64 seed;
  u32 threshold;  // the rate, out of 2^24
  float scale;    // 1 / (1 - rate)

  // An independent mask. Its seed is XXH3 of `number` as eight bytes.
  DEVICE Dropout stream(u32 number) const {
    constexpr u64 SECRET = 0xC73AB174C5ECD5A2, PRIME = 0x9FB21C651E98DF25;
    const u32 low = seed;
    const u32 swapped = low << 24 | (low & 0xFF00) << 8 | (low >> 8 & 0xFF00) | low >> 24;
    u64 bits = u64(number) << 32 ^ (SECRET - (seed ^ u64(swapped) << 32));
    bits = (bits ^ (bits << 49 | bits >> 15) ^ (bits << 24 | bits >> 40)) * PRIME;
    bits = (bits ^ ((bits >> 35) + 8)) * PRIME;
    return {bits ^ bits >> 28, threshold, scale};
  }

  DEVICE float factor(u32 element) const {
    u32 bits = (element + u32(seed)) * 0x9E3779B1;
    bits = (bits ^ bits >> 16 ^ u32(seed >> 32)) * 0x85EBCA6B;
    bits = (bits ^ bits >> 13) * 0xC2B2AE35;
    return bits >> 8 < threshold ? 0.0f : scale;
  }

  // `quad` counts fours of elements.
  DEVICE f32x4 apply(f32x4 x, u64 quad) const {
    if (threshold > 0) EACH_OF_FOUR(i) x.value[i] *= factor(4 * u32(quad) + i);
    return x;
  }
};
