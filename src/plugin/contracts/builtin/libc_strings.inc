R"contracts(# The C library's functions on memory and strings.
version 1

# Memory. A copy only peeks at its source, so that padding passes.
memcmp | bcmp | __memcmpeq(*left, *right, size): compares(left, right, size)
memchr(*bytes, byte, size): then reads(bytes, result - bytes + 1) if result; reads(bytes, size) if result == 0
memrchr(*bytes, byte, size): then reads(result, bytes + size - result); reads(bytes, size) if result == 0
rawmemchr(*bytes, byte): then reads(bytes, result - bytes + 1)
memmem(*bytes, size, *part, part_size): reads(part, part_size) if part_size <= size;
  then reads(bytes, result - bytes + part_size) if result; peeks(bytes, size) if result == 0
mempcpy | __mempcpy | __mempcpy_chk(*to, *from, size, _?): peeks(from, size); writes(to, size)
memccpy(*to, *from, byte, size): then reads(from, result - to) if result; writes(to, result - to) if result;
  reads(from, size) if result == 0; writes(to, size) if result == 0
bcopy(*from, *to, size): peeks(from, size); writes(to, size)
bzero | explicit_bzero | __explicit_bzero_chk(*to, size, _?): writes(to, size)

# Strings.
strlen(*text): then reads_string(text, result + 1)
strnlen | strndup | __strndup(*text, limit): reads_string(text, limit)
strdup | __strdup | puts | perror | getenv | secure_getenv | unsetenv | system(*text): reads_string(text)
strcpy | stpcpy | __stpcpy | __strcpy_chk | __stpcpy_chk(*to, *from, _?): reads_string(from);
  writes(to, length(from) + 1); disjoint(to, length(from) + 1, from, length(from) + 1)
strncpy | stpncpy | __strncpy_chk | __stpncpy_chk(*to, *from, size, _?): reads_string(from, size); writes(to, size);
  disjoint(to, size, from, min(length(from, size) + 1, size))
strcat | __strcat_chk(*to, *from, _?): reads_string(to); reads_string(from); writes(to + length(to), length(from) + 1)
strncat | __strncat_chk(*to, *from, limit, _?): reads_string(to); reads_string(from, limit);
  writes(to + length(to), length(from, limit) + 1)
strlcpy | __strlcpy_chk(*to, *from, size, _?): reads_string(from); writes(to, min(length(from) + 1, size))
strcmp | strcoll(*left, *right): compares_strings(left, right)
strncmp(*left, *right, limit): compares_strings(left, right, limit)
strcasecmp(*left, *right): compares_caseless(left, right)
strncasecmp(*left, *right, limit): compares_caseless(left, right, limit)
strchr | index | strchrnul(*text, letter): then reads_string(text, result - text + 1) if result;
  reads_string(text) if result == 0
strrchr | rindex(*text, letter): reads_string(text)
strstr | strcasestr(*text, *part): reads_string(part); then reads_string(text, result - text + length(part)) if result;
  reads_string(text) if result == 0
strspn | strcspn(*text, *letters): reads_string(letters); then reads_string(text, result + 1)
strpbrk(*text, *letters): reads_string(letters); then reads_string(text, result - text + 1) if result;
  reads_string(text) if result == 0
strtok(*text, *separators): reads_string(separators); then reads_string(result)
strtok_r(*text, *separators, *rest): reads_string(separators); then reads_string(result); writes(rest, 8) if result
strsep(*rest, *separators): reads(rest, 8); reads_string(separators); then reads_string(result)
strxfrm | strxfrm_l(*to, *from, size, _?): reads_string(from); then writes(to, result + 1) if result < size
atoi | atol | atoll(*text): reads_string(text, digits(text) + 1)
strtol | strtoll | strtoul | strtoull | strtoimax | strtoumax | __isoc23_strtol | __isoc23_strtoll | __isoc23_strtoul |
  __isoc23_strtoull(*text, *end, base): reads_string(text, 1 + (base == 10) * digits(text));
  then writes(end, 8) if (base >= 0) & (base != 1) & (base <= 36)
strtod | strtof | strtold(*text, *end): reads_string(text, digits(text) + 1); writes(end, 8)
strftime(*to, size, *format, *time): reads_string(format); then writes(to, result + 1) if result
setenv(*name, *value, replaces): reads_string(name); reads_string(value)

# Wide strings.
wcslen(*text): then reads_wide(text, result + 1)
wcsnlen(*text, limit): reads_wide(text, limit)
wcsdup(*text): reads_wide(text)
wcsrchr(*text, letter): reads_wide(text)
wcschr(*text, letter): then reads(text, result - text + 4) if result; reads_wide(text) if result == 0
wcsstr(*text, *part): reads_wide(part); then reads(text, result - text) if result; reads_wide(text) if result == 0
wcscpy | wcpcpy | __wcscpy_chk | __wcpcpy_chk(*to, *from, _?): reads_wide(from); writes(to, 4 * wide_length(from) + 4)
wcsncpy | wcpncpy | __wcsncpy_chk(*to, *from, size, _?): reads_wide(from, size); writes(to, 4 * size)
wcscat | __wcscat_chk(*to, *from, _?): reads_wide(to); reads_wide(from);
  writes(to + 4 * wide_length(to), 4 * wide_length(from) + 4)
wcsncat | __wcsncat_chk(*to, *from, limit, _?): reads_wide(to); reads_wide(from, limit);
  writes(to + 4 * wide_length(to), 4 * wide_length(from, limit) + 4)
wcscmp | wcscoll(*left, *right): compares_wide(left, right)
wcsncmp(*left, *right, limit): compares_wide(left, right, limit)
wmemcmp(*left, *right, count): compares(left, right, 4 * count)
wmemchr(*text, letter, count): then reads(text, result - text + 4) if result; reads(text, 4 * count) if result == 0
wmemcpy | wmemmove | wmempcpy | __wmemcpy_chk | __wmemmove_chk(*to, *from, count, _?): peeks(from, 4 * count);
  writes(to, 4 * count)
wmemset | __wmemset_chk(*to, letter, count, _?): writes(to, 4 * count)
mbstowcs | __mbstowcs_chk(*to, *from, size, _?): then writes(to, 4 * min(result + 1, size))
wcstombs | __wcstombs_chk(*to, *from, size, _?): then writes(to, result)
)contracts"
