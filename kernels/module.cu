// All kernels as one module, which build.rs compiles and the library embeds.

// The encoder: fp16 storage, f32 sums.
#include "attention.cu"
#include "embed.cu"
#include "gemm_sm80.cu"
#include "layer_norm.cu"
#include "pool.cu"

// Only in the code for sm_90a.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#include "gemm_sm90.cu"
#endif

// The head: f32 throughout.
#include "choose_leaves.cu"
#include "cosines.cu"
#include "fuse.cu"
#include "project.cu"
#include "score.cu"
#include "sentence_weights.cu"

// Training: bf16 operands, and f32 for the rest. Each kernel's name begins with `train_`.
#if !RELATA_TURING
#include "train/adamw.cu"
#include "train/attention.cu"
#include "train/attention_backward.cu"
#include "train/elementwise.cu"
#include "train/layer_norm.cu"
#include "train/product.cu"
#include "train/rows.cu"
#include "train/sums.cu"
#endif
