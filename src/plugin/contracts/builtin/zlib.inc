R"contracts(version 1

# zlib.
adler32 | adler32_z | crc32 | crc32_z(sum, *bytes, size): reads(bytes, size)
compress | compress2(*to, *to_size, *from, size, _?): reads(to_size, 8); peeks(from, size);
  then writes(to_size, 8); writes(to, long(to_size)) if result == 0
uncompress(*to, *to_size, *from, size): reads(to_size, 8); peeks(from, size);
  then writes(to_size, 8); writes(to, long(to_size)) if result == 0
uncompress2(*to, *to_size, *from, *size): reads(to_size, 8); reads(size, 8);
  then reads(from, long(size)) if result == 0; writes(to_size, 8); writes(to, long(to_size)) if result == 0
)contracts"
