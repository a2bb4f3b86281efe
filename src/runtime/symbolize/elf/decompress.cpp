#include "symbolize/elf/decompress.h"

#define ZLIB_CONST
#define ZSTD_STATIC_LINKING_ONLY
#include <elf.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <climits>

namespace omnisan {
namespace {

constexpr u32 kZstdCompression = 2;  // ELFCOMPRESS_ZSTD, which older C libraries lack

class ZlibDecoder {
 public:
  bool start(Arena& arena) {
    stream_.opaque = &arena;
    stream_.zalloc = [](void* owner, uInt count, uInt size) {
      return static_cast<Arena*>(owner)->allocate(usize{count} * size);
    };
    stream_.zfree = [](void*, void*) {};
    // The checksum stands at the end, long after the bytes have been used.
    return inflateInit(&stream_) == Z_OK && inflateValidate(&stream_, 0) == Z_OK;
  }

  // Decodes all of `input` to `output` from `filled` on, and advances that. False if the data are damaged.
  bool decode(Bytes input, std::span<u8> output, usize& filled) {
    stream_.next_in = input.data();
    stream_.avail_in = input.size();
    stream_.next_out = output.data() + filled;
    stream_.avail_out = std::min<usize>(output.size() - filled, UINT_MAX);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) return false;
    filled = stream_.next_out - output.data();
    return true;
  }

 private:
  z_stream stream_{};
};

class ZstdDecoder {
 public:
  // With the whole output as its window, the decoder needs room for one block only.
  bool start(Arena& arena) {
    const usize size = ZSTD_estimateDStreamSize(ZSTD_BLOCKSIZE_MAX);
    void* workspace = arena.allocate(size);
    stream_ = workspace == nullptr ? nullptr : ZSTD_initStaticDStream(workspace, size);
    return stream_ != nullptr && ZSTD_isError(ZSTD_DCtx_setParameter(stream_, ZSTD_d_stableOutBuffer, 1)) == 0;
  }

  bool decode(Bytes input, std::span<u8> output, usize& filled) {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), filled};
    while (in.pos < in.size) {
      if (ZSTD_isError(ZSTD_decompressStream(stream_, &out, &in)) != 0) return false;
    }
    filled = out.pos;
    return true;
  }

 private:
  ZSTD_DStream* stream_ = nullptr;
};

template <typename Decoder>
class Decompressor final : public ByteSource {
 public:
  static Reader open(Arena& arena, Reader input, usize size) {
    auto* output = static_cast<u8*>(arena.allocate(size));
    if (output == nullptr) return {};
    auto* source = arena.make<Decompressor>(input, std::span(output, size));
    if (source == nullptr || !source->decoder_.start(arena)) return {};
    return Reader({output, size}, source);
  }

  Decompressor(Reader input, std::span<u8> output) : input_(input), output_(output) {}

  const u8* fetch(const u8* at, usize size) override {
    while (output_.data() + filled_ < at + size && !input_.at_end()) {
      const Bytes piece = input_.bytes(std::min(input_.remaining(), 16 * kKiB));
      if (!decoder_.decode(piece, output_, filled_)) input_.fail();
    }
    return output_.data() + filled_;
  }

 private:
  Decoder decoder_;
  Reader input_;
  std::span<u8> output_;
  usize filled_ = 0;
};

}  // namespace

Reader decompress_section(Arena& arena, Reader section) {
  const auto header = section.read<Elf64_Chdr>();
  switch (header.ch_type) {
    case ELFCOMPRESS_ZLIB: return Decompressor<ZlibDecoder>::open(arena, section, header.ch_size);
    case kZstdCompression: return Decompressor<ZstdDecoder>::open(arena, section, header.ch_size);
    default: return {};
  }
}

Reader decompress_xz(Arena& arena, Reader stream) {
  const Bytes input = stream.bytes(stream.remaining());
  if (input.empty()) return {};
  // Far more than a symbol table shrinks by, and only the part that is written costs memory.
  const usize capacity = 64 * input.size() + 16 * kMiB;
  auto* output = static_cast<u8*>(arena.allocate(capacity));
  if (output == nullptr) return {};
  const lzma_allocator allocator{
      [](void* owner, usize count, usize size) { return static_cast<Arena*>(owner)->allocate(count * size); },
      [](void*, void*) {}, &arena};
  u64 memory_limit = kGiB;
  usize consumed = 0;
  usize filled = 0;
  const lzma_ret status = lzma_stream_buffer_decode(&memory_limit, 0, &allocator, input.data(), &consumed, input.size(),
                                                    output, &filled, capacity);
  return status == LZMA_OK ? Reader({output, filled}) : Reader();
}

}  // namespace omnisan
