// The one way in which untrusted bytes are read: within bounds, and fetched only when they are reached.
#pragma once

#include <span>
#include <string_view>

#include "platform/compiler.h"

namespace omnisan {

using Bytes = std::span<const u8>;

// Fills a buffer on demand. What it has filled never changes.
class ByteSource {
 public:
  // Tries to fill the `size` bytes at `at`, and returns the end of the filled bytes that start there.
  virtual const u8* fetch(const u8* at, usize /*size*/) { return at; }

 protected:
  ~ByteSource() = default;
};

// A position in a span of little-endian data. A read that cannot be made gives zero or nothing, and leaves the
// reader failed and at its end, so a parser needs to check only where it would loop or trust a result.
class Reader {
 public:
  Reader() = default;
  // Without a source, all of `bytes` can be read as they are.
  explicit Reader(Bytes bytes, ByteSource* source = nullptr)
      : begin_(bytes.data()),
        at_(begin_),
        end_(begin_ + bytes.size()),
        ready_(source == nullptr ? end_ : begin_),
        source_(source) {}

  bool ok() const { return !failed_; }
  bool at_end() const { return at_ == end_; }
  bool empty() const { return begin_ == end_; }
  u64 size() const { return end_ - begin_; }
  u64 offset() const { return at_ - begin_; }
  u64 remaining() const { return end_ - at_; }
  uptr address() const { return address_of(at_); }

  void fail() {
    at_ = end_;
    failed_ = true;
  }

  void skip(u64 count) {
    if (count > remaining()) return fail();
    at_ += count;
  }

  // The same span, at another position.
  Reader at(u64 position) const {
    Reader moved(Bytes(begin_, end_), source_);
    moved.skip(position);
    return moved;
  }

  // The next `count` bytes as a span of their own, which this reader passes over.
  Reader take(u64 count) {
    const u8* begin = at_;
    skip(count);
    Reader part(Bytes(failed_ ? end_ : begin, at_), source_);
    part.failed_ = failed_;
    return part;
  }

  Reader slice(u64 position, u64 count) const { return at(position).take(count); }

  Bytes bytes(u64 count) {
    if (count > remaining()) fail();
    if (failed_ || !has(count)) return {};
    at_ += count;
    return {at_ - count, count};
  }

  template <typename T>
  OMNISAN_INLINE T read() {
    if (!has(sizeof(T))) return {};
    at_ += sizeof(T);
    return load_unaligned<T>(at_ - sizeof(T));
  }

  // An unsigned number of `width` bytes, at most eight.
  u64 number(usize width);

  OMNISAN_INLINE u64 unsigned_leb128() {
    const u8 first = read<u8>();
    return first < 0x80 ? first : finish_leb128(first, false);
  }

  i64 signed_leb128() { return static_cast<i64>(finish_leb128(read<u8>(), true)); }

  // Text up to a zero byte, which is passed too.
  std::string_view string();

 private:
  OMNISAN_INLINE bool has(usize count) { return ready_ - at_ >= static_cast<i64>(count) || fetch(count); }

  bool fetch(usize count);
  u64 finish_leb128(u8 first, bool is_signed);

  const u8* begin_ = nullptr;
  const u8* at_ = nullptr;
  const u8* end_ = nullptr;
  const u8* ready_ = nullptr;  // the bytes from `at_` up to here are filled; it is never beyond `end_`
  ByteSource* source_ = nullptr;
  bool failed_ = false;
};

bool same_bytes(Bytes a, Bytes b);

}  // namespace omnisan
