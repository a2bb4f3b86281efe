R"contracts(version 1

# zlib.
adler32 | adler32_z | crc32 | crc32_z(sum, *bytes, size): reads(bytes, size)
compress | compress2(*to, *to_size, *from, size, _?): reads(to_size, 8); peeks(from, size);
  then writes(to_size, 8); writes(to, long(to_size)) if result == 0
uncompress(*to, *to_size, *from, size): reads(to_size, 8); peeks(from, size);
  then writes(to_size, 8); writes(to, long(to_size)) if result == 0
uncompress2(*to, *to_size, *from, *size): reads(to_size, 8); reads(size, 8);
  then reads(from, long(size)) if result == 0; writes(to_size, 8); writes(to, long(to_size)) if result == 0

# A z_stream has next_in at 0, avail_in at 8, next_out at 24, avail_out at 32, and zalloc and zfree at 64.
deflateInit_ | inflateInit_ | deflateInit2_ | inflateInit2_(*stream, ...): reads(stream + 64, 16) if stream;
  then writes(stream + 16, 8) if result == 0; writes(stream + 40, 40) if result == 0
deflate | inflate(*stream, flush): reads(stream + 8, 4) if stream; reads(stream + 24, 12) if stream;
  then reads(old(long(stream)), old(int(stream + 8)) - int(stream + 8));
  writes(old(long(stream + 24)), old(int(stream + 32)) - int(stream + 32));
  writes(stream + 8, 4) if stream; writes(stream + 24, 12) if stream
deflateSetDictionary | inflateSetDictionary(_, *bytes, size): reads(bytes, size)

gzopen | gzopen64(*path, *mode): reads_string(path); reads_string(mode)
gzread(_, *to, size): then writes(to, result)
gzfread(*to, size, count, _): then writes(to, size * result)
gzgets(_, *to, size): then writes_string(result)
gzwrite(_, *from, size): reads(from, size)
gzfwrite(*from, size, count, _): reads(from, size * count)
gzputs(_, *text): reads_string(text)
gzprintf | gzvprintf(_, *format, ...): prints(format)
)contracts"
