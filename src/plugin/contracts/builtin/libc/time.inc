R"contracts(# The C library's clocks, calendar and timers.
version 1

time(*now): writes(now, 8)
gettimeofday(*now, _): then writes(now, sizeof.timeval) if result == 0
settimeofday(*now, _): reads(now, sizeof.timeval)
clock_gettime | clock_getres(clock, *now): then writes(now, sizeof.timespec) if result == 0
clock_settime(clock, *now): reads(now, sizeof.timespec)
clock_getcpuclockid | pthread_getcpuclockid(owner, *clock): then writes(clock, 4) if result == 0
timespec_get | timespec_getres(*now, base): then writes(now, sizeof.timespec) if result
define timeb.dstflag = 12
ftime(*now): writes(now, timeb.dstflag + 4)
define sizeof.tms = 32
times(*used): writes(used, sizeof.tms)

define TIMER_ABSTIME = 1
nanosleep(*time, *left): reads(time, sizeof.timespec); then writes(left, sizeof.timespec) if result and errno() == EINTR
clock_nanosleep(clock, flags, *time, *left): reads(time, sizeof.timespec);
  then writes(left, sizeof.timespec) if result == EINTR and flags & TIMER_ABSTIME == 0

# The calendar. What looks at TZ on each call reads the environment, and what has no buffer returns a static one.
define sizeof.tm = 56
define tm.tm_wday = 24
define tm.tm_yday = 28
define tm.tm_isdst = 32
tzset(): reads_state(environment)
gmtime | gmtime_r | localtime_r(*time, _?): reads(time, 8); then writes(result, sizeof.tm)
localtime(*time): reads(time, 8); reads_state(environment); then writes(result, sizeof.tm)
ctime(*time): reads(time, 8); reads_state(environment); then writes_string(result)
ctime_r(*time, *to): reads(time, 8); then writes_string(result)
asctime | asctime_r(*parts, _?): reads(parts, tm.tm_yday); then writes_string(result)
mktime | timelocal(*parts): reads(parts, tm.tm_wday); reads(parts + tm.tm_isdst, 4); reads_state(environment);
  then writes(parts, sizeof.tm) if result != -1
timegm(*parts): reads(parts, tm.tm_wday); then writes(parts, sizeof.tm) if result != -1
# Which fields these use or set depends on the format.
strftime | strftime_l | __strftime_l(*to, size, *format, *parts, _?): reads_string(format); peeks(parts, sizeof.tm);
  then writes(to, result + 1) if result
wcsftime | wcsftime_l | __wcsftime_l(*to, size, *format, *parts, _?): reads_wide(format); peeks(parts, sizeof.tm);
  then writes(to, 4 * result + 4) if result
strptime | strptime_l(*text, *format, *parts, _?): peeks(parts, sizeof.tm);
  then reads_string(format) if result; reads(text, result - text) if result

# Timers. An itimerval has the size of an itimerspec.
define SIGEV_NONE = 1
define SIGEV_THREAD = 2
define sigevent.sigev_signo = 8
define sigevent.sigev_notify = 12
define sigevent.sigev_notify_function = 16
define reads_notification(*event): reads(event + sigevent.sigev_notify, 4);
  reads(event + sigevent.sigev_notify_function, 16) if int(event + sigevent.sigev_notify) == SIGEV_THREAD;
  reads(event + sigevent.sigev_signo, 4) if int(event + sigevent.sigev_notify) != SIGEV_THREAD and
    int(event + sigevent.sigev_notify) != SIGEV_NONE
timer_create(clock, *event, *timer): reads_notification(event); then writes(timer, 8) if result == 0
getitimer | timer_gettime | timerfd_gettime(_, *setting): then writes(setting, sizeof.itimerspec) if result == 0
setitimer(which, *setting, *previous): reads(setting, sizeof.itimerspec);
  then writes(previous, sizeof.itimerspec) if result == 0
timer_settime | timerfd_settime(_, flags, *setting, *previous): reads(setting, sizeof.itimerspec);
  then writes(previous, sizeof.itimerspec) if result == 0
)contracts"
