R"contracts(# The C library's streams and formats.
version 1

# Streams.
define sizeof.fpos_t = 16
define BUFSIZ = 8192
define _IONBF = 2
fopen | fopen64 | freopen | freopen64(*name, *mode, _?): reads_string(name); reads_string(mode)
fdopen(file, *mode): reads_string(mode)
fopencookie(_, *mode, _): reads_string(mode)
# What these are given, the stream uses later.
fmemopen(@buffer, size, *mode): reads_string(mode); peeks(buffer, size)
open_memstream | open_wmemstream(@text, @size): peeks(text, 8); peeks(size, 8)
setvbuf(*stream, @buffer, mode, size): peeks(buffer, size) if mode != _IONBF
setbuffer(*stream, @buffer, size): peeks(buffer, size)
setbuf(*stream, @buffer): peeks(buffer, BUFSIZ)
fgetpos | fgetpos64(*stream, *position): then writes(position, sizeof.fpos_t) if result == 0
fsetpos | fsetpos64(*stream, *position): reads(position, 8)
puts | perror(*text): reads_string(text)
fputs | fputs_unlocked(*text, *stream): reads_string(text)
fputws(*text, *stream): reads_wide(text)
fwrite | fwrite_unlocked(*from, size, count, *stream): reads(from, size * count)
fread | fread_unlocked(*to, size, count, *stream): then writes(to, size * result)
__fread_chk | __fread_unlocked_chk(*to, room, size, count, *stream): then writes(to, size * result)
fgets | fgets_unlocked | __fgets_chk | __fgets_unlocked_chk(*to, size, _, _?): then writes_string(result)
fgetws | __fgetws_chk(*to, size, _, _?): then writes_wide(result)
getline | getdelim | __getdelim(*line, *size, _, _?): reads(line, 8); reads(size, 8) if long(line);
  then writes(line, 8); writes(size, 8) if result >= 0; writes(long(line), result + 1)
fputc | putc | fputc_unlocked | putc_unlocked | ungetc(letter, *stream)
fgetc | getc | fgetc_unlocked | getc_unlocked | fflush | fclose | feof | ferror | fileno(*stream)

printf | vprintf(*format, ...): prints(format)
fprintf | vfprintf | dprintf | vdprintf | syslog | vsyslog | __printf_chk | __vprintf_chk(_, *format, ...):
  prints(format)
__fprintf_chk | __vfprintf_chk | __dprintf_chk | __vdprintf_chk | __syslog_chk | __vsyslog_chk(_, level, *format, ...):
  prints(format)
sprintf | vsprintf(*to, *format, ...): prints(format); then writes(to, result + 1)
__sprintf_chk | __vsprintf_chk(*to, level, room, *format, ...): prints(format); then writes(to, result + 1)
snprintf | vsnprintf(*to, size, *format, ...): prints(format); then writes(to, min(result + 1, size))
__snprintf_chk | __vsnprintf_chk(*to, size, level, room, *format, ...): prints(format);
  then writes(to, min(result + 1, size))
asprintf | vasprintf(*text, *format, ...): prints(format); then writes(text, 8) if result >= 0
__asprintf_chk | __vasprintf_chk(*text, level, *format, ...): prints(format); then writes(text, 8) if result >= 0
warn | warnx | vwarn | vwarnx(*format, ...): prints(format)
err | errx | verr | verrx(status, *format, ...): prints(format)
wprintf | vwprintf(*format, ...): prints_wide(format)
fwprintf | vfwprintf | __wprintf_chk | __vwprintf_chk(_, *format, ...): prints_wide(format)
__fwprintf_chk | __vfwprintf_chk(*stream, level, *format, ...): prints_wide(format)
swprintf | vswprintf(*to, size, *format, ...): prints_wide(format); then writes(to, 4 * result + 4)
__swprintf_chk | __vswprintf_chk(*to, size, level, room, *format, ...): prints_wide(format);
  then writes(to, 4 * result + 4)

scanf | vscanf | __isoc*_scanf | __isoc*_vscanf(*format, ...): then scans(format)
fscanf | vfscanf | __isoc*_fscanf | __isoc*_vfscanf(*stream, *format, ...): then scans(format)
sscanf | vsscanf | __isoc*_sscanf | __isoc*_vsscanf(*text, *format, ...): reads_string(text); then scans(format)
wscanf | vwscanf | __isoc*_wscanf | __isoc*_vwscanf(*format, ...): then scans_wide(format)
fwscanf | vfwscanf | __isoc*_fwscanf | __isoc*_vfwscanf(*stream, *format, ...): then scans_wide(format)
swscanf | vswscanf | __isoc*_swscanf | __isoc*_vswscanf(*text, *format, ...): reads_wide(text); then scans_wide(format)
)contracts"
