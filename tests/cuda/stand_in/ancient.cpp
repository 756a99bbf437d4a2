// A libcuda from before most of the functions that relata calls.
extern "C" int cuInit(unsigned) { return 0; }
