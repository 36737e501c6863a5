// astcenc as one unit, behind the table of functions that astcenc.rs declares. It is compiled once for each
// instruction set, with the table's name in HOTPOT_LIBRARY.

// What astcenc includes, which has to be seen first outside the namespace.
#include <algorithm>
#include <array>
#include <assert.h>
#include <atomic>
#include <cassert>
#include <cfenv>
#include <cfloat>
#include <cmath>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <limits>
#include <mutex>
#include <new>
#include <stdio.h>
#include <type_traits>
#include <utility>
#if defined(__x86_64__) || defined(_M_AMD64)
#include <immintrin.h>
#elif defined(__aarch64__) || defined(_M_ARM64)
#include <arm_neon.h>
#endif

// Functions with C linkage ignore namespaces, so each copy needs names of its own.
#define JOIN(a, b) a##_##b
#define EXPAND_AND_JOIN(a, b) JOIN(a, b)
#define OWN(name) EXPAND_AND_JOIN(HOTPOT_LIBRARY, name)
#define astcenc_compress_cancel OWN(compress_cancel)
#define astcenc_compress_image OWN(compress_image)
#define astcenc_compress_reset OWN(compress_reset)
#define astcenc_config_init OWN(config_init)
#define astcenc_context_alloc OWN(context_alloc)
#define astcenc_context_free OWN(context_free)
#define astcenc_decompress_image OWN(decompress_image)
#define astcenc_decompress_reset OWN(decompress_reset)
#define astcenc_get_block_info OWN(get_block_info)
#define astcenc_get_error_string OWN(get_error_string)

// C libraries round these differently. Their doubles differ too, but far below what a float keeps.
#define cosf(x) static_cast<float>(std::cos(static_cast<double>(x)))
#define logf(x) static_cast<float>(std::log(static_cast<double>(x)))
#define sinf(x) static_cast<float>(std::sin(static_cast<double>(x)))

struct Setup {
    uint32_t block_width, block_height, profile, flags;
    float quality;
};

struct Image {
    void* texels;
    uint32_t width, height, type;
};

struct Library {
    const char* (*open)(Setup, void**);
    const char* (*compress)(void*, Image, uint8_t*, size_t);
    const char* (*decompress)(void*, Image, const uint8_t*, size_t);
    void (*close)(void*);
};

namespace {

using std::abs;

#include "astcenc_averages_and_directions.cpp"
#include "astcenc_block_sizes.cpp"
#include "astcenc_color_quantize.cpp"
#include "astcenc_color_unquantize.cpp"
#include "astcenc_compress_symbolic.cpp"
#include "astcenc_compute_variance.cpp"
#include "astcenc_decompress_symbolic.cpp"
#include "astcenc_entry.cpp"
#include "astcenc_find_best_partitioning.cpp"
#include "astcenc_ideal_endpoints_and_weights.cpp"
#include "astcenc_image.cpp"
#include "astcenc_integer_sequence.cpp"
#include "astcenc_mathlib.cpp"
#include "astcenc_mathlib_softfloat.cpp"
#include "astcenc_partition_tables.cpp"
#include "astcenc_percentile_tables.cpp"
#include "astcenc_pick_best_endpoint_format.cpp"
#include "astcenc_quantization.cpp"
#include "astcenc_weight_align.cpp"
#include "astcenc_weight_quant_xfer_tables.cpp"
// This has two private functions with the names of another file's.
#define read_bits read_block_bits
#define write_bits write_block_bits
#include "astcenc_symbolic_physical.cpp"

const astcenc_swizzle UNSWIZZLED = {ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};

const char* message(astcenc_error error) {
    return error == ASTCENC_SUCCESS ? nullptr : astcenc_get_error_string(error);
}

astcenc_image one_slice(Image& image) {
    return {image.width, image.height, 1, static_cast<astcenc_type>(image.type), &image.texels};
}

const char* open_context(Setup setup, void** opened) {
    astcenc_config config;
    astcenc_context* context = nullptr;
    astcenc_error error = astcenc_config_init(static_cast<astcenc_profile>(setup.profile), setup.block_width,
                                              setup.block_height, 1, setup.quality, setup.flags, &config);
    if (error == ASTCENC_SUCCESS) {
        error = astcenc_context_alloc(&config, 1, &context, nullptr);
    }
    *opened = context;
    return message(error);
}

const char* compress(void* context, Image image, uint8_t* blocks, size_t size) {
    astcenc_image input = one_slice(image);
    return message(astcenc_compress_image(static_cast<astcenc_context*>(context), &input, &UNSWIZZLED, blocks, size, 0));
}

const char* decompress(void* context, Image image, const uint8_t* blocks, size_t size) {
    astcenc_image output = one_slice(image);
    return message(astcenc_decompress_image(static_cast<astcenc_context*>(context), blocks, size, &output, &UNSWIZZLED, 0));
}

void close_context(void* context) {
    astcenc_context_free(static_cast<astcenc_context*>(context));
}

} // namespace

extern "C" const Library HOTPOT_LIBRARY = {open_context, compress, decompress, close_context};
