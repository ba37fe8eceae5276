// mipwave: progressive wavelet textures and GPU-resident heightmap blocks. MIT OR Apache-2.0.
// Generated from the Rust source by `cargo xtask header`; do not edit.
//
// These rules hold for every function, unless it says otherwise.
//
// Errors. A function that can fail returns a MipwaveStatus, and mipwave_last_error() then says why. A null
//   pointer, a short buffer and a number outside its enum are errors. Outputs are written only on success.
//   No panic reaches the caller, and no file, however damaged, makes the library leave its buffers. Only
//   running out of memory can end the process.
// Pointers. One that is not null points to a live, aligned value of its type, or to as many as its size or
//   count says. Outputs overlap nothing else that is passed. No pointer is kept after the call.
// Ownership. Release each handle and MipwaveBuffer once, with its own _free function. Those accept null.
// Threads. A handle may move between threads. Calls that take it as const may run at the same time; any other
//   needs the handle to itself. Encoding uses a pool with a thread for each core, so do not unload the shared
//   library after encoding, or after a cache has used workers or files.
// Callbacks. They return normally: no exception and no longjmp. `user` is passed on untouched, and may be null.
// Images. Rows run from the top. Mip 0 is the largest.

#ifndef MIPWAVE_H
#define MIPWAVE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MIPWAVE_VERSION "0.1.0"

// The GPU samples BC1 to BC7.
#define MIPWAVE_CAPABILITY_BC 1

// The GPU samples ETC2 and EAC.
#define MIPWAVE_CAPABILITY_ETC2 2

// The GPU samples ASTC with low dynamic range.
#define MIPWAVE_CAPABILITY_ASTC 4

// How a call ended. Later versions may add codes.
enum MipwaveStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It worked.
    MIPWAVE_STATUS_OK = 0,
    // The bytes so far are fine, but more of the file is needed: see mipwave_last_missing_bytes().
    MIPWAVE_STATUS_NEED_MORE_BYTES = 1,
    // A pointer is null.
    MIPWAVE_STATUS_NULL_POINTER = 2,
    // A buffer or a pitch is too small.
    MIPWAVE_STATUS_SHORT_BUFFER = 3,
    // A setting, enum value, mip, rectangle or id is out of range.
    MIPWAVE_STATUS_BAD_ARGUMENT = 4,
    // The file is foreign, damaged or of a newer version.
    MIPWAVE_STATUS_BAD_FILE = 5,
    // A side is over the limit: 32768 for textures, 65536 for heightmaps.
    MIPWAVE_STATUS_TOO_LARGE = 6,
    // No file meets the PSNR, size or error that was asked for.
    MIPWAVE_STATUS_OUT_OF_REACH = 7,
    // The system, or the cache's budget, has too little memory.
    MIPWAVE_STATUS_OUT_OF_MEMORY = 8,
    // A texture's source could not be read.
    MIPWAVE_STATUS_READ_FAILED = 9,
    // The cache was called from its own callback, or from two threads at once.
    MIPWAVE_STATUS_BUSY = 10,
    // A bug in mipwave. Free the handle that was passed.
    MIPWAVE_STATUS_INTERNAL = 11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum MipwaveStatus MipwaveStatus;
#else
typedef uint32_t MipwaveStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a texture's color channels hold.
enum MipwaveKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // sRGB color: filtered in linear light, and judged by eye.
    MIPWAVE_KIND_COLOR = 0,
    // Roughness, occlusion and the like: filtered and judged as stored.
    MIPWAVE_KIND_DATA = 1,
    // Unit vectors: renormalized in each mip.
    MIPWAVE_KIND_NORMAL = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum MipwaveKind MipwaveKind;
#else
typedef uint32_t MipwaveKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A GPU's texel layout. Block formats store 4x4 texels together, and a row is a row of blocks.
enum MipwaveFormat
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Four bytes a texel. Gray is repeated in R, G and B, and a missing alpha is 255.
    MIPWAVE_FORMAT_RGBA8 = 0,
    // The R and G of RGBA8. A normal map's stay within the unit disc, so Z can be reconstructed.
    MIPWAVE_FORMAT_RG8 = 1,
    // The R of RGBA8.
    MIPWAVE_FORMAT_R8 = 2,
    // RGB and one bit of alpha, in 8 bytes a block. Alpha that is not coverage is dropped.
    MIPWAVE_FORMAT_BC1 = 3,
    // BC1's color and BC4's alpha, in 16 bytes a block.
    MIPWAVE_FORMAT_BC3 = 7,
    // R in 8 bytes a block.
    MIPWAVE_FORMAT_BC4 = 4,
    // R and G in 16 bytes a block.
    MIPWAVE_FORMAT_BC5 = 5,
    // RGBA in 16 bytes a block.
    MIPWAVE_FORMAT_BC7 = 6,
    // R in 8 bytes a block, on devices with ETC2.
    MIPWAVE_FORMAT_EAC_R11 = 8,
    // R and G in 16 bytes a block, on devices with ETC2.
    MIPWAVE_FORMAT_EAC_RG11 = 9,
    // RGBA in 16 bytes a block of 4x4 texels.
    MIPWAVE_FORMAT_ASTC = 10,
    // RGB in 8 bytes a block. Alpha is dropped.
    MIPWAVE_FORMAT_ETC2 = 11,
    // ETC2's color and EAC's alpha, in 16 bytes a block.
    MIPWAVE_FORMAT_ETC2_RGBA = 12,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum MipwaveFormat MipwaveFormat;
#else
typedef uint32_t MipwaveFormat;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What to do for a texture. It has up to two images on the GPU: the shown one, which is always
// whole, and a hidden one that is being filled, perhaps over many updates.
enum MipwaveEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Create `image`, and keep it hidden.
    MIPWAVE_EVENT_KIND_BEGIN = 0,
    // Write `rows` to the hidden image, which `image` describes.
    MIPWAVE_EVENT_KIND_UPLOAD = 1,
    // Copy the smallest `kept_levels` from the shown image to the hidden one, which `image`
    // describes. Show that, and free the one shown so far, if any.
    MIPWAVE_EVENT_KIND_SHOW = 2,
    // Replace the shown image with `image`, a copy of its smallest `kept_levels`.
    MIPWAVE_EVENT_KIND_SHRINK = 3,
    // Free the hidden image.
    MIPWAVE_EVENT_KIND_CANCEL = 4,
    // Free the shown image, as the texture was removed.
    MIPWAVE_EVENT_KIND_FREE = 5,
    // The texture stays at its last good mip. `status` and `message` say why.
    MIPWAVE_EVENT_KIND_FAILED = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum MipwaveEventKind MipwaveEventKind;
#else
typedef uint32_t MipwaveEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How heights are stored in a 128-bit block.
enum MipwaveHeightFormat
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // 8 bits a sample, as a minimum, a maximum and indices. It has no holes.
    MIPWAVE_HEIGHT_FORMAT_CLASSIC = 0,
    // 8 bits a sample.
    MIPWAVE_HEIGHT_FORMAT_DENSE8 = 1,
    // 4 bits a sample.
    MIPWAVE_HEIGHT_FORMAT_DENSE4 = 2,
    // 2 bits a sample.
    MIPWAVE_HEIGHT_FORMAT_DENSE2 = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum MipwaveHeightFormat MipwaveHeightFormat;
#else
typedef uint32_t MipwaveHeightFormat;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How much a texture may lose.
enum MipwaveGoal
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // What `quality` says.
    MIPWAVE_GOAL_QUALITY = 0,
    // The smallest file whose mip 0 has a PSNR of `target` decibels.
    MIPWAVE_GOAL_PSNR = 1,
    // The best file within `target` bits for each texel of mip 0, mips included.
    MIPWAVE_GOAL_BITS_PER_TEXEL = 2,
    // Mip 0 is exact.
    MIPWAVE_GOAL_LOSSLESS = 3,
    // No channel of any texel of mip 0 is off by more than `target`, a whole number up to 255.
    MIPWAVE_GOAL_MAX_ERROR = 4,
    // For a signed distance field: an error of at most 1, and none beside the outline at 50%.
    MIPWAVE_GOAL_DISTANCE_FIELD = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum MipwaveGoal MipwaveGoal;
#else
typedef uint32_t MipwaveGoal;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How long an encoder searches.
enum MipwaveEffort
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // For encoding while a game runs.
    MIPWAVE_EFFORT_FAST = 0,
    // The default.
    MIPWAVE_EFFORT_NORMAL = 1,
    // The smallest files. A texture gives up some decoding speed for that.
    MIPWAVE_EFFORT_BEST = 2,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum MipwaveEffort MipwaveEffort;
#else
typedef uint32_t MipwaveEffort;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Which of the details that would otherwise be kept are zeroed. The lightest go first.
enum MipwaveDropRule
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // None of them.
    MIPWAVE_DROP_RULE_NOTHING = 0,
    // `drop_amount` of them.
    MIPWAVE_DROP_RULE_COUNT = 1,
    // `drop_amount` per cent of them.
    MIPWAVE_DROP_RULE_PERCENT = 2,
    // Those whose weight is under `drop_amount`: their size in 8-bit codes, scaled by their level.
    MIPWAVE_DROP_RULE_UNDER_WEIGHT = 3,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum MipwaveDropRule MipwaveDropRule;
#else
typedef uint32_t MipwaveDropRule;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a sample of a heightmap's mip comes from the 2x2 samples below it.
enum MipwaveMipFilter
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Point for the dense formats, and max for classic.
    MIPWAVE_MIP_FILTER_DEFAULT = 0,
    // No mips.
    MIPWAVE_MIP_FILTER_NONE = 1,
    // The first sample, so that mips keep the source's own vertices. Best for drawing.
    MIPWAVE_MIP_FILTER_POINT = 2,
    // Never below the source or the decoded mip 0. Safe for culling.
    MIPWAVE_MIP_FILTER_MAX = 3,
    // Never above the source or the decoded mip 0. Safe for culling.
    MIPWAVE_MIP_FILTER_MIN = 4,
    // The average.
    MIPWAVE_MIP_FILTER_MEAN = 5,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum MipwaveMipFilter MipwaveMipFilter;
#else
typedef uint32_t MipwaveMipFilter;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Streams textures in and out within a memory budget. Each frame, request what is in view, and
// then update.
//
// It serves one call at a time: a second, as from its callbacks, gets MIPWAVE_STATUS_BUSY.
typedef struct MipwaveCache MipwaveCache;

// Decodes one .mwt file on the calling thread. It holds the last mip, and none of the file.
typedef struct MipwaveDecoder MipwaveDecoder;

// A compressed heightmap with its mips. It is queried, edited and uploaded as it is.
typedef struct MipwaveHeightmap MipwaveHeightmap;

// A file that the library has written.
typedef struct MipwaveBuffer {
    // Its bytes.
    uint8_t *data;
    // Their number. Leave it as it is.
    size_t size;
} MipwaveBuffer;

// The largest files to accept. A side over its limit gives MIPWAVE_STATUS_TOO_LARGE before any
// memory is allocated for it. Start from mipwave_limits().
typedef struct MipwaveLimits {
    // The longest side of a texture. Values above 32768 have no further effect.
    uint32_t max_texture_dimension;
    // The longest side of a heightmap. Values above 65536 have no further effect.
    uint32_t max_heightmap_dimension;
} MipwaveLimits;

// A width and a height.
typedef struct MipwaveSize {
    // Columns.
    uint32_t width;
    // Rows.
    uint32_t height;
} MipwaveSize;

// What a .mwt file's header says.
typedef struct MipwaveTextureInfo {
    // Of mip 0.
    struct MipwaveSize size;
    // The mips, down to 1x1. Sides halve rounding down, as a GPU's do.
    uint32_t mip_count;
    // Of the source image, from 1 to 4.
    uint32_t channels;
    // Sample it as sRGB if this is MIPWAVE_KIND_COLOR.
    MipwaveKind kind;
    // What mipwave_decoder_select_format() gives for mip 0 on a GPU with block formats. It is
    // uncompressed for a lossless file, and for a size that is not a multiple of 4.
    MipwaveFormat default_format;
    // Whether it was encoded as tiling.
    bool wrap;
    // Whether mip 0 is exactly the source.
    bool lossless;
} MipwaveTextureInfo;

// What one mip takes.
typedef struct MipwaveMipInfo {
    // In texels.
    struct MipwaveSize size;
    // The bytes in a row.
    size_t row_bytes;
    // The bytes in all its rows, tightly packed.
    size_t bytes;
    // How much of the file decoding it needs. For mip 0, that is all of it.
    uint64_t prefix_size;
} MipwaveMipInfo;

// Where decoded texels go. Bytes between and after the rows are left as they are.
typedef struct MipwaveTarget {
    // The first row. It needs no alignment.
    uint8_t *data;
    // The bytes at `data`.
    size_t size;
    // The bytes from one row's start to the next's, or 0 for tightly packed rows.
    size_t pitch;
    // A MipwaveFormat.
    uint32_t format;
} MipwaveTarget;

// How to encode a texture. Start from mipwave_texture_settings().
typedef struct MipwaveTextureSettings {
    // A MipwaveKind.
    uint32_t kind;
    // A MipwaveGoal.
    uint32_t goal;
    // From 1, the smallest, to 100, for MIPWAVE_GOAL_QUALITY.
    uint32_t quality;
    // For MIPWAVE_GOAL_PSNR, MIPWAVE_GOAL_BITS_PER_TEXEL and MIPWAVE_GOAL_MAX_ERROR.
    float target;
    // A MipwaveEffort.
    uint32_t effort;
    // The most learned values that a mip is coded with, from 3 to 255. 0 for no limit.
    uint32_t palette;
    // A MipwaveDropRule. The goals from MIPWAVE_GOAL_LOSSLESS on take neither this nor a palette.
    uint32_t drop_rule;
    // A count, a percentage or a weight, as `drop_rule` says.
    double drop_amount;
    // For a cutout, the alpha test's threshold, up to 1: each mip keeps its coverage. 0 for none.
    float alpha_cutoff;
    // Whether a color texture's alpha is one more channel, and not transparency.
    bool alpha_is_data;
    // Whether the texture tiles, so that opposite edges are neighbors.
    bool wrap;
} MipwaveTextureSettings;

// A cache's settings. Start from mipwave_cache_config().
typedef struct MipwaveCacheConfig {
    // The most that resident mips, decoder state, file bytes and bookkeeping may take together.
    size_t memory_bytes;
    // Threads that decode the large mips, up to 1024. With none, the update decodes them itself.
    uint32_t workers;
    // The longest side that the GPU takes. Larger mips are never loaded.
    uint32_t max_side;
    // Whether to use block formats. If not, every image is uncompressed.
    bool block_formats;
    // The block formats that the GPU samples: MIPWAVE_CAPABILITY_ flags.
    uint32_t capabilities;
} MipwaveCacheConfig;

// A cache's figures, as of the last update.
typedef struct MipwaveCacheStats {
    // Textures in the cache.
    size_t textures;
    // Those that lack a wanted mip, for want of time or of memory.
    size_t waiting;
    // All that counts against the memory budget.
    size_t memory_bytes;
    // The part of that in GPU images.
    size_t mip_bytes;
    // The most that `memory_bytes` has been.
    size_t peak_memory_bytes;
    // Since the cache was made.
    uint64_t bytes_read;
    // Since the cache was made.
    uint64_t bytes_uploaded;
    // Images shrunk or cancelled to make room, since the cache was made.
    uint64_t evictions;
    // Whether nothing more will happen until requests change. Some may still wait for memory.
    bool settled;
} MipwaveCacheStats;

// How a texture is put on the GPU. Zeroed, it follows the file.
typedef struct MipwaveStreamOptions {
    // With `set_format`, the MipwaveFormat to use wherever the GPU and the size allow it.
    uint32_t format;
    // Whether to use `format`, in place of the file's default.
    bool set_format;
    // With `set_srgb`, whether to sample it as sRGB.
    bool srgb;
    // Whether to use `srgb`, in place of what the file says.
    bool set_srgb;
} MipwaveStreamOptions;

// Copies up to `size` bytes of a file, from `offset`, to `buffer`, and returns how many.
//
// It must not wait. If no byte is ready, it starts fetching them and returns -1, and a later update
// asks again. It returns 0 at the end of the file, and -2 or less for an error.
typedef int64_t (*MipwaveReadFn)(void *user, uint64_t offset, uint8_t *buffer, size_t size);

// A GPU image that holds a texture's mips from `top_mip` down to 1x1.
typedef struct MipwaveGpuImage {
    // Of its level 0.
    struct MipwaveSize size;
    // The file's mip that is its level 0.
    uint32_t top_mip;
    // Its levels.
    uint32_t level_count;
    // A block format only if both sides are multiples of 4, so it can differ between images.
    MipwaveFormat format;
    // Whether to sample it as sRGB.
    bool srgb;
} MipwaveGpuImage;

// Whole rows of one level, tightly packed.
typedef struct MipwaveRows {
    // The level of the GPU image.
    uint32_t level;
    // The first row, in texels. In a block format, a multiple of 4.
    uint32_t y;
    // In texels: the level's width, and the number of rows.
    struct MipwaveSize size;
    // The bytes in a row of blocks, or of plain texels.
    size_t row_bytes;
    // The texels.
    const uint8_t *data;
    // The bytes at `data`: at most 256 KiB.
    size_t data_size;
} MipwaveRows;

// One thing to do for one texture. Fields that its kind does not name are zero.
typedef struct MipwaveEvent {
    // The texture.
    uint64_t id;
    // What to do.
    MipwaveEventKind kind;
    // The image to create, fill or show.
    struct MipwaveGpuImage image;
    // How many levels, counted from 1x1, the old image supplies. It then has the same format.
    uint32_t kept_levels;
    // The rows to write.
    struct MipwaveRows rows;
    // Why the texture failed.
    MipwaveStatus status;
    // The same in UTF-8.
    const char *message;
} MipwaveEvent;

// Applies an event. It, and all that it points to, last only until the call returns.
typedef void (*MipwaveEventFn)(void *user, const struct MipwaveEvent *event);

// A heightmap's layout, and that of the one GPU texture that holds all its mips.
typedef struct MipwaveHeightmapInfo {
    // Of mip 0. Sides halve rounding up, so 1025 becomes 513.
    struct MipwaveSize size;
    // The mips, counting mip 0.
    uint32_t mip_count;
    // The block format.
    MipwaveHeightFormat format;
    // Of the GPU texture, which has a single level.
    struct MipwaveSize texture_size;
    // 16 for the dense formats (RGBA32), or 4 for classic (R32).
    uint32_t texel_bytes;
    // The `map` argument of the functions that `mipwave height shader` prints.
    int32_t shader_constants[4];
} MipwaveHeightmapInfo;

// A rectangle of samples or texels.
typedef struct MipwaveRect {
    // The first column.
    uint32_t x;
    // The first row.
    uint32_t y;
    // Columns.
    uint32_t width;
    // Rows.
    uint32_t height;
} MipwaveRect;

// Rectangles of a heightmap's GPU texture. They last until its next edit, or until it is freed.
typedef struct MipwaveDirtyRects {
    // Pass each to mipwave_heightmap_texels(), and upload it.
    const struct MipwaveRect *rects;
    // Their number.
    size_t count;
} MipwaveDirtyRects;

// How to encode a heightmap. Start from mipwave_heightmap_settings().
typedef struct MipwaveHeightmapSettings {
    // A MipwaveHeightFormat.
    uint32_t format;
    // A MipwaveMipFilter.
    uint32_t mip_filter;
    // A MipwaveEffort.
    uint32_t effort;
    // Unless it is 0, the smallest format with no error above this is used in place of `format`.
    float max_error;
    // A height that marks holes, as NaN and FLT_MAX always do. NaN for none.
    float nodata;
    // The lowest and highest heights to plan for, or two NaNs to take them from the map. Heights
    // outside are never clamped, but have about twice the error.
    float height_range[2];
} MipwaveHeightmapSettings;

// A unit vector. `x` and `z` run along a heightmap's columns and rows.
typedef struct MipwaveNormal {
    // Towards later columns.
    float x;
    // Up.
    float y;
    // Towards later rows.
    float z;
} MipwaveNormal;

// A world's header. World space has x along the columns, y up and z along the rows, in meters.
typedef struct MipwaveWorldInfo {
    // The samples of mip 0.
    struct MipwaveSize size;
    // The x and z of the first sample.
    double origin[2];
    // The distance between columns, and between rows.
    double spacing[2];
    // No sample differs from its source by more. It is 0 in a lossless file.
    float max_error;
} MipwaveWorldInfo;

// Receives a failure of `world`. `message` lasts until it returns.
typedef void (*MipwaveWorldFailureFn)(void *user, uint64_t world, MipwaveStatus status, const char *message);

// How to encode a world. Start from mipwave_world_settings().
typedef struct MipwaveWorldSettings {
    // The largest error of any sample. 0 is lossless.
    double max_error;
    // The x and z of the first sample.
    double origin[2];
    // The distance between columns, and between rows.
    double spacing[2];
    // The dense MipwaveHeightFormat that mipwave_heightmap_load() converts the file to.
    uint32_t format;
    // A height that marks holes, as NaN and FLT_MAX always do. NaN for none.
    float nodata;
} MipwaveWorldSettings;

// The lowest and the highest height. `min` exceeds `max` if there are only holes.
typedef struct MipwaveHeightBounds {
    // In meters.
    float min;
    // In meters.
    float max;
} MipwaveHeightBounds;

// A ray in world space.
typedef struct MipwaveRay {
    // Its start, as x, y and z.
    double origin[3];
    // Its direction, of any nonzero length.
    double direction[3];
    // Its length in meters, which may be infinite.
    double max_distance;
} MipwaveRay;

// The result of a ray cast.
typedef struct MipwaveRayHit {
    // Whether the ray hits the surface. If not, the other fields are 0.
    bool is_hit;
    // The mip of the triangle that it hits: 0 at full detail.
    uint32_t mip;
    // The meters from the ray's origin.
    double distance;
    // The point on the ray.
    double position[3];
    // The triangle's normal.
    struct MipwaveNormal normal;
} MipwaveRayHit;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Frees a buffer's bytes and zeroes its fields. A zeroed buffer is left alone.
void mipwave_buffer_free(struct MipwaveBuffer *buffer);

// The limits of the file formats, which the functions without a `limits` parameter use.
struct MipwaveLimits mipwave_limits(void);

// The library's version, such as "0.1.0", as a static string. It equals MIPWAVE_VERSION if the
// header belongs to this library.
const char *mipwave_version(void);

// The message of this thread's last failed call, in UTF-8, or "" if none has failed.
//
// It lasts until the thread's next failed call.
const char *mipwave_last_error(void);

// After MIPWAVE_STATUS_NEED_MORE_BYTES, the least that the prefix must grow by; else 0.
uint64_t mipwave_last_missing_bytes(void);

// Starts on a file, or on any prefix that holds its header.
MipwaveStatus mipwave_decoder_new(const uint8_t *prefix, size_t prefix_size, struct MipwaveDecoder **decoder);

// Like mipwave_decoder_new(), and refuses files over `limits`, also in mipwave_decoder_reset().
MipwaveStatus mipwave_decoder_new_with_limits(const uint8_t *prefix,
                                              size_t prefix_size,
                                              const struct MipwaveLimits *limits,
                                              struct MipwaveDecoder **decoder);

// Starts on another file, keeping the decoder's memory. On an error it stays with the old file.
MipwaveStatus mipwave_decoder_reset(struct MipwaveDecoder *decoder,
                                    const uint8_t *prefix,
                                    size_t prefix_size);

// Describes the texture.
MipwaveStatus mipwave_decoder_info(const struct MipwaveDecoder *decoder, struct MipwaveTextureInfo *info);

// Selects the format of a GPU image whose largest level is `top_mip`: the smallest that preserves
// what the file records. `capabilities` holds the MIPWAVE_CAPABILITY_ flags of the GPU.
MipwaveStatus mipwave_decoder_select_format(const struct MipwaveDecoder *decoder,
                                            uint32_t top_mip,
                                            uint32_t capabilities,
                                            MipwaveFormat *format);

// Describes one mip in `format`, a MipwaveFormat.
MipwaveStatus mipwave_decoder_mip_info(const struct MipwaveDecoder *decoder,
                                       uint32_t mip,
                                       uint32_t format,
                                       struct MipwaveMipInfo *info);

// Decodes one mip. `prefix` starts at the file's first byte, and may move and grow between calls.
//
// Go from the smallest mip to the largest, and each costs only its own details. Skipping ahead
// passes through the mips between, and going back starts again from 1x1.
//
// After an error the call can be repeated. A damaged file may leave the target partly written.
MipwaveStatus mipwave_decoder_decode(struct MipwaveDecoder *decoder,
                                     const uint8_t *prefix,
                                     size_t prefix_size,
                                     uint32_t mip,
                                     const struct MipwaveTarget *target);

// Frees a decoder.
void mipwave_decoder_free(struct MipwaveDecoder *decoder);

// The default settings, which suit a color texture.
struct MipwaveTextureSettings mipwave_texture_settings(void);

// Builds the mips of an image, and encodes them as a .mwt file.
//
// `texels` holds tightly packed rows with `channels` bytes a texel: 1 for gray, 2 for gray and
// alpha, 3 for RGB or 4 for RGBA.
MipwaveStatus mipwave_texture_encode(const uint8_t *texels,
                                     size_t texels_size,
                                     struct MipwaveSize size,
                                     uint32_t channels,
                                     const struct MipwaveTextureSettings *settings,
                                     struct MipwaveBuffer *file);

// The default settings: 512 MiB, no workers, sides up to 16384, and BC1 to BC7.
struct MipwaveCacheConfig mipwave_cache_config(void);

// Makes an empty cache.
MipwaveStatus mipwave_cache_new(const struct MipwaveCacheConfig *config, struct MipwaveCache **cache);

// Like mipwave_cache_new(). A texture over `limits` gives MIPWAVE_EVENT_KIND_FAILED.
MipwaveStatus mipwave_cache_new_with_limits(const struct MipwaveCacheConfig *config,
                                            const struct MipwaveLimits *limits,
                                            struct MipwaveCache **cache);

// Asks for a mip for the coming update. Renew it every frame while the texture is in view.
//
// `priority` says how much it matters, such as its share of the screen; only ratios count.
MipwaveStatus mipwave_cache_request(const struct MipwaveCache *cache,
                                    uint64_t id,
                                    uint32_t mip,
                                    float priority);

// Like mipwave_cache_request(), for the mip that has a texel for each pixel.
//
// `footprint` is how far UVs run across one pixel. For a perspective camera, that is
// 2 tan(fov_y / 2) / viewport_height * distance * the UVs in one unit of the world.
MipwaveStatus mipwave_cache_request_footprint(const struct MipwaveCache *cache,
                                              uint64_t id,
                                              float footprint,
                                              float priority);

// Lets a texture that has failed try again, and report again.
MipwaveStatus mipwave_cache_retry(const struct MipwaveCache *cache, uint64_t id);

// Forgets a texture. Its source is not read again, and the next update frees its images.
MipwaveStatus mipwave_cache_remove(const struct MipwaveCache *cache, uint64_t id);

// Changes the memory budget. The next update meets it, however long that takes.
MipwaveStatus mipwave_cache_set_memory(const struct MipwaveCache *cache, size_t bytes);

// Describes a texture. Until its first MIPWAVE_EVENT_KIND_BEGIN, this may be
// MIPWAVE_STATUS_BAD_ARGUMENT.
MipwaveStatus mipwave_cache_texture_info(const struct MipwaveCache *cache,
                                         uint64_t id,
                                         struct MipwaveTextureInfo *info);

// Gives the cache's figures.
MipwaveStatus mipwave_cache_stats(const struct MipwaveCache *cache, struct MipwaveCacheStats *stats);

// Frees a cache, but never from its callbacks. It sends no events: free its GPU images yourself.
void mipwave_cache_free(struct MipwaveCache *cache);

// Adds a .mwt file, which the cache's own threads read by range. `path` is UTF-8.
//
// The next updates load its mips up to 16x16, requested or not. A missing or damaged file shows
// as MIPWAVE_EVENT_KIND_FAILED. `options` may be null. Ids are never 0, and are not reused.
MipwaveStatus mipwave_cache_add_file(const struct MipwaveCache *cache,
                                     const char *path,
                                     const struct MipwaveStreamOptions *options,
                                     uint64_t *id);

// Like mipwave_cache_add_file(), for a whole file in memory, which is outside the budget.
//
// It is not copied: keep it unchanged until the texture is removed or the cache is freed.
MipwaveStatus mipwave_cache_add_memory(const struct MipwaveCache *cache,
                                       const uint8_t *file,
                                       size_t file_size,
                                       const struct MipwaveStreamOptions *options,
                                       uint64_t *id);

// Like mipwave_cache_add_file(), for archives and the engine's own asynchronous reads.
//
// Only mipwave_cache_update() calls `read`, on its own thread, until the texture is removed.
MipwaveStatus mipwave_cache_add_reader(const struct MipwaveCache *cache,
                                       MipwaveReadFn read,
                                       void *user,
                                       const struct MipwaveStreamOptions *options,
                                       uint64_t *id);

// Does a frame's work, most visible shortfall first, and passes each event to `on_event` in order.
//
// It keeps to `microseconds` on the calling thread, callbacks included, and to `upload_bytes`; 2000
// and 4 MiB suit 60 frames a second. Unless one is 0, an update with work takes at least one step.
MipwaveStatus mipwave_cache_update(const struct MipwaveCache *cache,
                                   uint64_t microseconds,
                                   size_t upload_bytes,
                                   MipwaveEventFn on_event,
                                   void *user);

// Verifies and copies a .mwh file.
MipwaveStatus mipwave_heightmap_load(const uint8_t *file, size_t file_size, struct MipwaveHeightmap **map);

// Like mipwave_heightmap_load(), and refuses a file over `limits`.
MipwaveStatus mipwave_heightmap_load_with_limits(const uint8_t *file,
                                                 size_t file_size,
                                                 const struct MipwaveLimits *limits,
                                                 struct MipwaveHeightmap **map);

// Writes the map, with its edits, as a .mwh file.
MipwaveStatus mipwave_heightmap_save(const struct MipwaveHeightmap *map, struct MipwaveBuffer *file);

// Describes the map. Edits change none of this.
MipwaveStatus mipwave_heightmap_info(const struct MipwaveHeightmap *map, struct MipwaveHeightmapInfo *info);

// Copies a rectangle of the GPU texture to `texels`, as tightly packed rows.
MipwaveStatus mipwave_heightmap_texels(const struct MipwaveHeightmap *map,
                                       struct MipwaveRect rect,
                                       uint8_t *texels,
                                       size_t texels_size);

// Frees a heightmap.
void mipwave_heightmap_free(struct MipwaveHeightmap *map);

// Writes tightly packed rows of heights over `rect` of mip 0, and refreshes the mips.
//
// No height is clamped, and NaN makes a hole. On an error the map is unchanged. `dirty` may be null.
MipwaveStatus mipwave_heightmap_edit(struct MipwaveHeightmap *map,
                                     struct MipwaveRect rect,
                                     const float *heights,
                                     size_t height_count,
                                     struct MipwaveDirtyRects *dirty);

// Frees the exact heights that edits keep so that samples beside a brush do not drift.
MipwaveStatus mipwave_heightmap_finish_edits(struct MipwaveHeightmap *map);

// The default settings: dense blocks at 8 bits a sample, with mips.
struct MipwaveHeightmapSettings mipwave_heightmap_settings(void);

// Compresses tightly packed rows of heights, and builds their mips.
MipwaveStatus mipwave_heightmap_encode(const float *heights,
                                       size_t height_count,
                                       struct MipwaveSize size,
                                       const struct MipwaveHeightmapSettings *settings,
                                       struct MipwaveHeightmap **map);

// One sample of a mip, with the same bits as a shader gets, or NaN for a hole. Positions past an
// edge give the edge.
MipwaveStatus mipwave_heightmap_sample(const struct MipwaveHeightmap *map,
                                       uint32_t mip,
                                       uint32_t x,
                                       uint32_t y,
                                       float *height);

// The bilinear height at a position that is counted in samples and clamped to the map. It is NaN
// where a hole has any weight.
MipwaveStatus mipwave_heightmap_height_at(const struct MipwaveHeightmap *map,
                                          float x,
                                          float y,
                                          float *height);

// The normal at such a position, for samples that lie `spacing` apart.
MipwaveStatus mipwave_heightmap_normal_at(const struct MipwaveHeightmap *map,
                                          float x,
                                          float y,
                                          float spacing,
                                          struct MipwaveNormal *normal);

// Decodes a rectangle of one mip to `heights`, as tightly packed rows with NaN for holes.
MipwaveStatus mipwave_heightmap_decode(const struct MipwaveHeightmap *map,
                                       uint32_t mip,
                                       struct MipwaveRect rect,
                                       float *heights,
                                       size_t height_count);

// Adds a .mwh file with wavelet storage, which the cache's own threads read by range.
//
// The next updates load its header and its coarsest tile, under the same budgets as textures, and
// send no events for it. World ids are never 0, are not reused, and are not texture ids.
MipwaveStatus mipwave_world_add_file(const struct MipwaveCache *cache, const char *path, uint64_t *world);

// Like mipwave_world_add_file(), with the rules of mipwave_cache_add_memory().
MipwaveStatus mipwave_world_add_memory(const struct MipwaveCache *cache,
                                       const uint8_t *file,
                                       size_t file_size,
                                       uint64_t *world);

// Like mipwave_world_add_file(), with the rules of mipwave_cache_add_reader().
MipwaveStatus mipwave_world_add_reader(const struct MipwaveCache *cache,
                                       MipwaveReadFn read,
                                       void *user,
                                       uint64_t *world);

// Forgets a world, with any unsaved edits. Its source is not read again.
MipwaveStatus mipwave_world_remove(const struct MipwaveCache *cache, uint64_t world);

// Describes a world. Until its header has loaded, this and every query of it give
// MIPWAVE_STATUS_BAD_ARGUMENT.
MipwaveStatus mipwave_world_info(const struct MipwaveCache *cache,
                                 uint64_t world,
                                 struct MipwaveWorldInfo *info);

// Asks for full detail within `radius` of `x` and `z` for the coming update. Renew it every frame.
//
// `is_loaded`, which may be null, receives whether all of the area has it.
MipwaveStatus mipwave_world_request_area(const struct MipwaveCache *cache,
                                         uint64_t world,
                                         double x,
                                         double z,
                                         double radius,
                                         float priority,
                                         bool *is_loaded);

// Passes each header or tile that has failed since the last call to `on_failure`. Queries use a
// coarser level in place of a failed tile.
MipwaveStatus mipwave_world_take_failures(const struct MipwaveCache *cache,
                                          MipwaveWorldFailureFn on_failure,
                                          void *user);

// Lets a world's failed header and tiles try again, and report again.
MipwaveStatus mipwave_world_retry(const struct MipwaveCache *cache, uint64_t world);

// Copies `rect` of mip 0, which must be loaded, to `heights`, as tightly packed rows.
MipwaveStatus mipwave_world_read(const struct MipwaveCache *cache,
                                 uint64_t world,
                                 struct MipwaveRect rect,
                                 float *heights,
                                 size_t height_count);

// Writes tightly packed rows of heights over `rect` of mip 0, which must be loaded. NaN makes a
// hole. Edited tiles stay in memory until the world is removed, whatever the budget.
MipwaveStatus mipwave_world_edit(const struct MipwaveCache *cache,
                                 uint64_t world,
                                 struct MipwaveRect rect,
                                 const float *heights,
                                 size_t height_count);

// Writes the world with its edits. `original` is the whole file that it was added from, and may be
// memory-mapped. Every sample outside the edits keeps its bits.
MipwaveStatus mipwave_world_save(const struct MipwaveCache *cache,
                                 uint64_t world,
                                 const uint8_t *original,
                                 size_t original_size,
                                 struct MipwaveBuffer *file);

// The default settings for `max_error`: samples 1 m apart from the origin, and 8-bit blocks.
struct MipwaveWorldSettings mipwave_world_settings(double max_error);

// Compresses tightly packed rows of heights to a .mwh file with wavelet storage.
MipwaveStatus mipwave_world_encode(const float *heights,
                                   size_t height_count,
                                   struct MipwaveSize size,
                                   const struct MipwaveWorldSettings *settings,
                                   struct MipwaveBuffer *file);

// The bilinear height at `x` and `z`, which are clamped to the world, from the finest loaded tile.
// It is NaN where a hole has any weight, and while no tile is loaded.
MipwaveStatus mipwave_world_height_at(const struct MipwaveCache *cache,
                                      uint64_t world,
                                      double x,
                                      double z,
                                      float *height);

// Like mipwave_world_height_at(), on the triangles that rays hit. A cell's diagonal joins its corner
// with the higher x to the one with the higher z.
MipwaveStatus mipwave_world_triangle_height_at(const struct MipwaveCache *cache,
                                               uint64_t world,
                                               double x,
                                               double z,
                                               float *height);

// The smooth normal at such a position.
MipwaveStatus mipwave_world_normal_at(const struct MipwaveCache *cache,
                                      uint64_t world,
                                      double x,
                                      double z,
                                      struct MipwaveNormal *normal);

// Bounds of the full-detail surface between two corners. They are exact where it is loaded, and
// wider elsewhere.
MipwaveStatus mipwave_world_bounds(const struct MipwaveCache *cache,
                                   uint64_t world,
                                   double min_x,
                                   double min_z,
                                   double max_x,
                                   double max_z,
                                   struct MipwaveHeightBounds *bounds);

// Finds where `ray` first passes from above the surface to below it. It passes through holes.
MipwaveStatus mipwave_world_cast_ray(const struct MipwaveCache *cache,
                                     uint64_t world,
                                     const struct MipwaveRay *ray,
                                     struct MipwaveRayHit *hit);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MIPWAVE_H */
