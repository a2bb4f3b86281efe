R"contracts(# The C library's functions on memory and strings.
version 1

# Memory. A copy only peeks at its source, so that padding passes.
memcmp | bcmp | __memcmpeq(*left, *right, size): compares(left, right, size)
memchr(*bytes, byte, size): then reads(bytes, result - bytes + 1) if result; reads(bytes, size) if result == 0
memrchr(*bytes, byte, size): then reads(result, bytes + size - result); reads(bytes, size) if result == 0
rawmemchr(*bytes, byte): then reads(bytes, result - bytes + 1)
memmem(*bytes, size, *part, part_size): reads(part, part_size) if part_size <= size;
  then reads(bytes, result - bytes + part_size) if result; peeks(bytes, size) if result == 0;
  seeks(bytes, part, size, part_size)
mempcpy | __mempcpy | __mempcpy_chk(*to, *from, size, _?): peeks(from, size); writes(to, size)
memccpy(*to, *from, byte, size): then reads(from, result - to) if result; writes(to, result - to) if result;
  reads(from, size) if result == 0; writes(to, size) if result == 0
bcopy(*from, *to, size): peeks(from, size); writes(to, size)
memset_explicit | __memset_explicit_chk(*to, byte, size, _?): writes(to, size)
swab(*from, *to, size): peeks(from, size & -2); writes(to, size & -2)
bzero | __bzero | explicit_bzero | __explicit_bzero_chk(*to, size, _?): writes(to, size)

# Strings.
strlen(*text): then reads_string(text, result + 1)
strnlen | strndup | __strndup(*text, limit): reads_string(text, limit)
strdup | __strdup(*text): reads_string(text)
strcpy | stpcpy | __stpcpy | __strcpy_chk | __stpcpy_chk(*to, *from, _?): reads_string(from);
  writes(to, length(from) + 1); disjoint(to, length(from) + 1, from, length(from) + 1)
strncpy | stpncpy | __strncpy_chk | __stpncpy_chk(*to, *from, size, _?): reads_string(from, size); writes(to, size);
  disjoint(to, size, from, min(length(from, size) + 1, size))
strcat | __strcat_chk(*to, *from, _?): reads_string(to); reads_string(from); writes(to + length(to), length(from) + 1);
  disjoint(to, length(to) + length(from) + 1, from, length(from) + 1)
strncat | __strncat_chk(*to, *from, limit, _?): reads_string(to); reads_string(from, limit);
  writes(to + length(to), length(from, limit) + 1);
  disjoint(to + length(to), length(from, limit) + 1, from, min(length(from, limit) + 1, limit))
strlcpy | __strlcpy_chk(*to, *from, size, _?): reads_string(from); writes(to, min(length(from) + 1, size))
strcmp | strcoll | strcoll_l | strverscmp(*left, *right, _?): compares_strings(left, right)
strncmp(*left, *right, limit): compares_strings(left, right, limit)
strcasecmp | strcasecmp_l(*left, *right, _?): compares_caseless(left, right)
strncasecmp | strncasecmp_l(*left, *right, limit, _?): compares_caseless(left, right, limit)
strchr | index | strchrnul(*text, letter): then reads_string(text, result - text + 1) if result;
  reads_string(text) if result == 0
strrchr | rindex(*text, letter): reads_string(text)
define reads_until_found(*text, *part, found): reads_string(text, found - text + length(part)) if found;
  reads_string(text) if found == 0
strstr(*text, *part): reads_string(part); then reads_until_found(text, part, result); seeks_string(text, part)
strcasestr(*text, *part): reads_string(part); then reads_until_found(text, part, result); seeks_caseless(text, part)
strspn | strcspn(*text, *letters): reads_string(letters); then reads_string(text, result + 1)
strpbrk(*text, *letters): reads_string(letters); then reads_string(text, result - text + 1) if result;
  reads_string(text) if result == 0
strtok(*text, *separators): reads(text, 1); reads_string(separators); changes_state(strtok); then reads_string(result)
strtok_r | __strtok_r(*text, *separators, *rest): reads(text, 1); reads(rest, 8) if text == 0; reads_string(separators);
  then reads_string(result); writes(rest, 8)
strsep(*rest, *separators): reads(rest, 8); reads_string(separators); then reads_string(result);
  writes(rest, 8) if result
strxfrm | strxfrm_l | __strxfrm_l(*to, *from, size, _?): reads_string(from);
  then writes(to, result + 1) if result < size
strlcat | __strlcat_chk(*to, *from, size, _?): reads_string(to, size); reads_string(from);
  writes(to + length(to, size), min(length(from) + 1, size - length(to, size)))
basename(*path): reads_string(path)
__xpg_basename | dirname(@path): reads_string(path)

# Messages. The GNU form of strerror_r mostly returns a constant and leaves the buffer alone.
strerror_r(error, *to, size): then writes_string(to, size) if result == to
__xpg_strerror_r(error, *to, size): then writes_string(to, size)
setlocale(category, *name): reads_string(name)
textdomain(*name): reads_string(name)

# Patterns. A compiled expression keeps REG_NOSUB in one of its bit-fields.
define sizeof.regex_t = 64
define sizeof.regmatch_t = 8
define regex_t.re_nsub = 48
define REG_STARTEND = 4
define reads_span(*span, *text): reads(span, sizeof.regmatch_t); reads(text + int(span), int(span + 4) - int(span))
regcomp(*compiled, *pattern, flags): reads_string(pattern); then writes(compiled, sizeof.regex_t) if result == 0
regexec(*compiled, *text, count, *matches, flags): reads(compiled, 8); peeks(compiled, sizeof.regex_t);
  reads_string(text) if flags & REG_STARTEND == 0; reads_span(matches, text) if flags & REG_STARTEND;
  then writes(matches, sizeof.regmatch_t * count) if result == 0 and int(compiled + regex_t.re_nsub + 8) & 0x10 == 0
regerror(error, *compiled, *to, size): then writes(to, min(result, size))
regfree(*compiled): reads(compiled, 8); writes(compiled, sizeof.regex_t)
fnmatch(*pattern, *text, flags): reads_string(pattern); reads_string(text)

# Sorting and searching. The elements are compared by the program's own code, and may have padding.
qsort | qsort_r(*elements, count, size, _, _?): peeks(elements, count * size) if count > 1;
  then writes(elements, count * size) if count > 1
tsearch | tfind | tdelete(_, *root, _): reads(root, 8)
)contracts"
