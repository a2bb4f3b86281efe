R"contracts(# The C library's wide strings, and conversions between encodings.
version 1

# Wide strings.
wcslen(*text): then reads_wide(text, result + 1)
wcsnlen(*text, limit): reads_wide(text, limit)
wcsdup(*text): reads_wide(text)
wcsrchr(*text, letter): reads_wide(text)
wcschr | wcschrnul(*text, letter): then reads(text, result - text + 4) if result; reads_wide(text) if result == 0
wcsstr(*text, *part): reads_wide(part); then reads(text, result - text) if result; reads_wide(text) if result == 0
wcscpy | wcpcpy | __wcscpy_chk | __wcpcpy_chk(*to, *from, _?): reads_wide(from); writes(to, 4 * wide_length(from) + 4);
  disjoint(to, 4 * wide_length(from) + 4, from, 4 * wide_length(from) + 4)
wcsncpy | wcpncpy | __wcsncpy_chk | __wcpncpy_chk(*to, *from, size, _?): reads_wide(from, size); writes(to, 4 * size);
  disjoint(to, 4 * size, from, 4 * min(wide_length(from, size) + 1, size))
wcscat | __wcscat_chk(*to, *from, _?): reads_wide(to); reads_wide(from);
  writes(to + 4 * wide_length(to), 4 * wide_length(from) + 4);
  disjoint(to, 4 * (wide_length(to) + wide_length(from) + 1), from, 4 * wide_length(from) + 4)
wcsncat | __wcsncat_chk(*to, *from, limit, _?): reads_wide(to); reads_wide(from, limit);
  writes(to + 4 * wide_length(to), 4 * wide_length(from, limit) + 4)
wcscmp | wcscoll | wcscoll_l(*left, *right, _?): compares_wide(left, right)
wcsncmp(*left, *right, limit): compares_wide(left, right, limit)
wmemcmp(*left, *right, count): compares(left, right, 4 * count)
wmemchr(*text, letter, count): then reads(text, result - text + 4) if result; reads(text, 4 * count) if result == 0
wmemcpy | wmemmove | wmempcpy | __wmemcpy_chk | __wmemmove_chk(*to, *from, count, _?): peeks(from, 4 * count);
  writes(to, 4 * count)
wmemset | __wmemset_chk(*to, letter, count, _?): writes(to, 4 * count)
wcslcpy | __wcslcpy_chk(*to, *from, size, _?): reads_wide(from); writes(to, 4 * min(wide_length(from) + 1, size))
wcslcat | __wcslcat_chk(*to, *from, size, _?): reads_wide(to, size); reads_wide(from);
  writes(to + 4 * wide_length(to, size), 4 * min(wide_length(from) + 1, size - wide_length(to, size)))
wcsspn | wcscspn(*text, *letters): reads_wide(letters); then reads_wide(text, result + 1)
wcspbrk(*text, *letters): reads_wide(letters); then reads(text, result - text + 4) if result;
  reads_wide(text) if result == 0
wcstok(*text, *separators, *rest): reads(text, 4); reads(rest, 8) if text == 0; reads_wide(separators);
  then reads_wide(result); writes(rest, 8) if result
wcsxfrm | wcsxfrm_l | __wcsxfrm_l(*to, *from, size, _?): reads_wide(from);
  then writes(to, 4 * result + 4) if result < size

# Conversions of one character. The first half of an mbstate_t tells whether the second is in use.
define reads_shift_state(*state): reads(state, 4)
define reads_character(*from, size): reads(from, size + (size == 0))
mblen(*from, size): then reads_character(from, result)
mbrlen | __mbrlen(*from, size, @state): reads_shift_state(state); then reads_character(from, result)
mbtowc(*to, *from, size): then reads_character(from, result); writes(to, 4) if from and result >= 0
mbrtowc | mbrtoc32(*to, *from, size, @state): reads_shift_state(state);
  then reads_character(from, result); writes(to, 4) if from and result >= 0
mbrtoc16(*to, *from, size, @state): reads_shift_state(state);
  then reads_character(from, result); writes(to, 2) if from and (result >= 0 or result == -3)
wctomb | __wctomb_chk(*to, letter, _?): then writes(to, result)
wcrtomb | __wcrtomb_chk | c8rtomb | c16rtomb | c32rtomb(*to, letter, @state, _?): reads_shift_state(state);
  then writes(to, result)

# Conversions of strings. With room for one more character, of 6 bytes at most, wcstombs has come to the end.
mbstowcs | __mbstowcs_chk(*to, *from, size, _?): then writes(to, 4 * min(result + 1, size));
  reads_string(from, min(result + 1, size)) if to; reads_string(from) if to == 0
wcstombs | __wcstombs_chk(*to, *from, size, _?): then writes(to, result + (result >= 0 and result + 6 < size));
  reads_wide(from) if to == 0 or result >= 0 and result + 6 < size
# These leave the place of their source null at its end, and else at what comes next. Without a target they only count.
define widens(*place, *from, limit, *to, count): reads_string(from, limit) if to == 0 or long(place) == 0;
  reads(from, long(place) - from) if to; writes(place, 8) if to; writes(to, 4 * (count + (long(place) == 0)))
define narrows(*place, *from, limit, *to, count): reads_wide(from, limit) if to == 0 or long(place) == 0;
  reads(from, long(place) - from) if to; writes(place, 8) if to; writes(to, count + (long(place) == 0))
mbsrtowcs | __mbsrtowcs_chk(*to, *place, size, @state, _?): reads(place, 8); reads_shift_state(state);
  then widens(place, old(long(place)), -1, to, result)
mbsnrtowcs | __mbsnrtowcs_chk(*to, *place, limit, size, @state, _?): reads(place, 8); reads_shift_state(state);
  then widens(place, old(long(place)), limit, to, result)
wcsrtombs | __wcsrtombs_chk(*to, *place, size, @state, _?): reads(place, 8); reads_shift_state(state);
  then narrows(place, old(long(place)), -1, to, result)
wcsnrtombs | __wcsnrtombs_chk(*to, *place, limit, size, @state, _?): reads(place, 8); reads_shift_state(state);
  then narrows(place, old(long(place)), limit, to, result)

define reads_cursor(*place, *left): reads(place, 8); reads(left, 8) if long(place)
iconv_open(*to, *from): reads_string(to); reads_string(from)
iconv(_, *from, *from_left, *to, *to_left): reads_cursor(from, from_left); reads_cursor(to, to_left);
  then reads(old(long(from)), long(from) - old(long(from))); writes(old(long(to)), long(to) - old(long(to)))
)contracts"
