// Device code that only the device code of features.cu uses.
extern __device__ int calls_of_library;
__device__ int calls_of_library = 100;

__device__ int tripled(int x) {
  atomicAdd(&calls_of_library, 1);
  return 3 * x;
}
