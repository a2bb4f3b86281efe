R"contracts(# The C library's numbers: from and to text, random ones, and the functions of libm that take a pointer.
version 1

# A conversion looks at one character more than it takes. The third parameter is a locale, or a flag for grouping.
atoi | atol | atoll | atof(*text): reads_string(text, digits(text) + 1)
strtol | strtoll | strtoul | strtoull | strtoq | strtouq | strtoimax | strtoumax | strtol_l | strtoll_l | strtoul_l |
  strtoull_l | __strtol_l | __strtoll_l | __strtoul_l | __strtoull_l | __strtol_internal | __strtoll_internal |
  __strtoul_internal | __strtoull_internal | __isoc23_strto*(*text, *end, base, _?):
  then reads_string(text, digits(text, base) + 1) if base >= 0 and base != 1 and base <= 36;
  writes(end, 8) if base >= 0 and base != 1 and base <= 36
wcstol | wcstoll | wcstoul | wcstoull | wcstoq | wcstouq | wcstoimax | wcstoumax | wcstol_l | wcstoll_l | wcstoul_l |
  wcstoull_l | __wcstol_l | __wcstoll_l | __wcstoul_l | __wcstoull_l | __wcstol_internal | __wcstoll_internal |
  __wcstoul_internal | __wcstoull_internal | __isoc23_wcsto*(*text, *end, base, _?):
  then reads_wide(text, wide_digits(text, base) + 1) if base >= 0 and base != 1 and base <= 36;
  writes(end, 8) if base >= 0 and base != 1 and base <= 36
strtod | strtof | strtold | strtof32 | strtof64 | strtof128 | strtod_l | strtof_l | strtold_l | __strtod_l |
  __strtof_l |
  __strtold_l | __strtod_internal | __strtof_internal | __strtold_internal(*text, *end, _?):
  reads_string(text, digits(text) + 1) if end == 0; then writes(end, 8); reads_string(text, long(end) - text + 1) if end
wcstod | wcstof | wcstold | wcstof32 | wcstof64 | wcstof128 | wcstod_l | wcstof_l | wcstold_l | __wcstod_l |
  __wcstof_l |
  __wcstold_l | __wcstod_internal | __wcstof_internal | __wcstold_internal(*text, *end, _?):
  reads_wide(text, wide_digits(text) + 1) if end == 0; then writes(end, 8); reads(text, long(end) - text + 4) if end

gcvt | qgcvt(_, count, *to): then writes_string(to)
ecvt | fcvt | qecvt | qfcvt(_, count, *point, *sign): then writes(point, 4); writes(sign, 4); writes_string(result)
ecvt_r | fcvt_r | qecvt_r | qfcvt_r(_, count, *point, *sign, *to, size): then writes(point, 4) if result == 0;
  writes(sign, 4) if result == 0; writes_string(to, size) if result == 0
strfromd | strfromf | strfroml(*to, size, *format, _): reads_string(format); then writes(to, min(result + 1, size))
l64a(value): changes_state(l64a)

# rand and random have a lock, and the drand48 family has none.
define sizeof.random_data = 48
define sizeof.drand48_data = 24
rand_r(*seed): changes(seed, 4)
random_r(@state, *value): peeks(state, sizeof.random_data); then writes(value, 4) if result == 0
drand48_r | lrand48_r | mrand48_r(@state, *value): peeks(state, sizeof.drand48_data); writes(value, 8)
erand48 | nrand48 | jrand48(*state): changes(state, 6)
drand48 | lrand48 | mrand48(): changes_state(drand48)
srand48(seed): changes_state(drand48)
seed48(*seed): reads(seed, 6); changes_state(drand48)
getrandom(*to, size, flags): then writes(to, result)
getentropy(*to, size): then writes(to, size) if result == 0
arc4random_buf(*to, size): writes(to, size)

# A long double has 10 bytes, and padding.
frexp | frexpf | frexpl | lgamma_r | lgammaf_r | lgammal_r | modff(_, *part): writes(part, 4)
modf(_, *whole): writes(whole, 8)
modfl(_, *whole): writes(whole, 10)
remquo | remquof | remquol(_, _, *quotient): writes(quotient, 4)
sincosf(_, *sine, *cosine): writes(sine, 4); writes(cosine, 4)
sincos(_, *sine, *cosine): writes(sine, 8); writes(cosine, 8)
sincosl(_, *sine, *cosine): writes(sine, 10); writes(cosine, 10)
)contracts"
