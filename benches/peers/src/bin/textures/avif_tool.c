// A minimal front end for libavif, whose conda-forge package has no command-line tools.
//
//   avif_tool version                          prints the versions of libavif and its codecs
//   avif_tool encode FILE WIDTH HEIGHT QUALITY replaces the raw RGB in FILE with AVIF
//   avif_tool decode FILE                      replaces the AVIF in FILE with raw RGB

#include <avif/avif.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(int condition, const char *message) {
    if (!condition) {
        fprintf(stderr, "%s\n", message);
        exit(EXIT_FAILURE);
    }
}

static void check_result(avifResult result) {
    require(result == AVIF_RESULT_OK, avifResultToString(result));
}

static void write_file(const char *path, const uint8_t *data, size_t size) {
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "cannot write FILE");
}

static avifRGBImage allocate_rgb(const avifImage *image) {
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, image);
    rgb.format = AVIF_RGB_FORMAT_RGB;
    check_result(avifRGBImageAllocatePixels(&rgb));
    return rgb;
}

// Speed 6, 8 bits, full-range 4:4:4 and sRGB, as `avifenc` does by default for a PNG.
static void encode(const char *path, uint32_t width, uint32_t height, int quality) {
    avifImage *image = avifImageCreate(width, height, 8, AVIF_PIXEL_FORMAT_YUV444);
    avifEncoder *encoder = avifEncoderCreate();
    require(image && encoder, "out of memory");
    image->colorPrimaries = AVIF_COLOR_PRIMARIES_BT709;
    image->transferCharacteristics = AVIF_TRANSFER_CHARACTERISTICS_SRGB;
    image->matrixCoefficients = AVIF_MATRIX_COEFFICIENTS_BT601;
    avifRGBImage rgb = allocate_rgb(image);
    FILE *file = fopen(path, "rb");
    require(file && fread(rgb.pixels, rgb.rowBytes, height, file) == height, "cannot read FILE");
    fclose(file);
    check_result(avifImageRGBToYUV(image, &rgb));

    encoder->codecChoice = AVIF_CODEC_CHOICE_AOM;
    encoder->speed = 6;
    encoder->quality = quality;
    avifRWData output = AVIF_DATA_EMPTY;
    check_result(avifEncoderWrite(encoder, image, &output));
    write_file(path, output.data, output.size);
}

static void decode(const char *path) {
    avifImage *image = avifImageCreateEmpty();
    avifDecoder *decoder = avifDecoderCreate();
    require(image && decoder, "out of memory");
    check_result(avifDecoderReadFile(decoder, image, path));
    avifRGBImage rgb = allocate_rgb(image);
    check_result(avifImageYUVToRGB(image, &rgb));
    write_file(path, rgb.pixels, (size_t)rgb.rowBytes * rgb.height);
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "version") == 0) {
        char codec_versions[256];
        avifCodecVersions(codec_versions);
        printf("%s (%s)", avifVersion(), codec_versions);
    } else if (argc == 6 && strcmp(argv[1], "encode") == 0) {
        encode(argv[2], atoi(argv[3]), atoi(argv[4]), atoi(argv[5]));
    } else {
        require(argc == 3 && strcmp(argv[1], "decode") == 0, "invalid arguments");
        decode(argv[2]);
    }
    return EXIT_SUCCESS;
}
