// One hidden state in a warp's registers, so that LayerNorm reads it once and writes it once, and
// takes the variance about the mean. `hidden` is any multiple of 8 up to MAX_HIDDEN.
#pragma once
#include "warp.cuh"

// A lane's share of a row: 8 elements out of each 256.
struct HiddenRow {
  static constexpr int PIECES = MAX_HIDDEN / 256;
  int hidden;
  float values[PIECES][8] = {};  // stays 0 past `hidden`

  static DEVICE int column(int piece) { return 256 * piece + lane_index() * 8; }

  DEVICE void add(const f16* row) {
    f16x8 pieces[PIECES] = {};
#pragma unroll
    for (int p = 0; p < PIECES; ++p)
      if (column(p) < hidden) pieces[p] = *reinterpret_cast<const f16x8*>(row + column(p));
#pragma unroll
    for (int p = 0; p < PIECES; ++p) {
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        float low, high;
        ptx::unpack(pieces[p].pair[i], low, high);
        values[p][2 * i] += low;
        values[p][2 * i + 1] += high;
      }
    }
  }

  DEVICE void normalise_into(f16* row, const float* gain, const float* bias, float epsilon) {
    const float share = 1.0f / hidden;
    float sum = 0, squares = 0;
#pragma unroll
    for (int p = 0; p < PIECES; ++p) {
#pragma unroll
      for (int i = 0; i < 8; ++i) sum += values[p][i];
    }
    const float mean = warp_sum(sum) * share;
#pragma unroll
    for (int p = 0; p < PIECES; ++p) {
      if (column(p) >= hidden) continue;
#pragma unroll
      for (int i = 0; i < 8; ++i) {
        values[p][i] -= mean;
        squares = fmaf(values[p][i], values[p][i], squares);
      }
    }
    const float scale = ptx::rsqrt(fmaf(warp_sum(squares), share, epsilon));
#pragma unroll
    for (int p = 0; p < PIECES; ++p) {
      if (column(p) >= hidden) continue;
      f16x8 piece;
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const f32x4 g = reinterpret_cast<const f32x4*>(gain + column(p))[half];
        const f32x4 b = reinterpret_cast<const f32x4*>(bias + column(p))[half];
        float y[4];
#pragma unroll
        for (int i = 0; i < 4; ++i)
          y[i] = fmaf(values[p][4 * half + i] * scale, g.value[i], b.value[i]);
        piece.pair[2 * half] = ptx::pack(y[0], y[1]);
        piece.pair[2 * half + 1] = ptx::pack(y[2], y[3]);
      }
      *reinterpret_cast<f16x8*>(row + column(p)) = piece;
    }
  }
};
