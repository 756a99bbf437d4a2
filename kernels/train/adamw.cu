// One AdamW update in one pass, which also clears the gradient and renews the bf16 copy.
#include "quad.cuh"

struct AdamStep {
  float decay;              // 1 - rate * weight decay
  float step_size;          // the rate, over the first moment's correction
  float second_correction;  // 1 / sqrt(the second moment's correction)
  float betas[2], epsilon, clip;
};

KERNEL(train_adamw, BLOCK_THREADS, f32x4* values, f32x4* gradients, f32x4* firsts, f32x4* seconds,
       bf16x4* operands, AdamStep step, u64 quads) {
  const u64 at = thread_index_in_grid();
  if (at >= quads) return;
  f32x4 value = values[at], first = firsts[at], second = seconds[at];
  const f32x4 gradient = gradients[at];
  EACH_OF_FOUR(i) {
    const float clipped = step.clip * gradient.value[i];
    float &mean = first.value[i], &square = second.value[i];
    mean = step.betas[0] * mean + (1 - step.betas[0]) * clipped;
    square = step.betas[1] * square + (1 - step.betas[1]) * clipped * clipped;
    // sqrtf and division take a slow path at 0, and most of the word table is there. The floor is
    // far below epsilon.
    const float floored = fmaxf(square, 1e-30f);
    const float inverse_root =
        ptx::rsqrt(floored * ptx::rsqrt(floored) * step.second_correction + step.epsilon);
    value.value[i] =
        step.decay * value.value[i] - step.step_size * mean * inverse_root * inverse_root;
  }
  values[at] = value, firsts[at] = first, seconds[at] = second;
  gradients[at] = {};
  operands[at] = to_bf16(value);
}
