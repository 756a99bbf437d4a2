// BERT's embedding sum and its LayerNorm, a warp to each token.
#include "hidden_row.cuh"

struct Token {
  int word, position;
};

// The host has added the one token type in use to every row of `positions`.
KERNEL(embed, BLOCK_THREADS, const Token* tokens, const f16* words, const f16* positions,
       const float* gain, const float* bias, f16* x, int count, int hidden, float epsilon) {
  const int token = warp_index_in_grid();
  if (token >= count) return;
  HiddenRow row{hidden};
  row.add(words + u64(tokens[token].word) * hidden);
  row.add(positions + u64(tokens[token].position) * hidden);
  row.normalise_into(x + u64(token) * hidden, gain, bias, epsilon);
}
