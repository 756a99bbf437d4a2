// Like the CUDA toolkit's libcuda.so, which is there for linking and cannot start.
extern "C" int cuInit(unsigned) { return 34; }
