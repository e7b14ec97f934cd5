#pragma once

// Defines an exported function under exactly the name `symbol`. CUDA's headers rename many functions by
// macro, and differently in each release, while a library has to offer all the names at once.
#define SOFTGPU_EXPORT_AS(result, function, symbol, ...)                                      \
  extern "C" __attribute__((visibility("default"))) result function(__VA_ARGS__) asm(symbol); \
  extern "C" result function(__VA_ARGS__)
