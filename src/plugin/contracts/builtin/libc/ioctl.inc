R"contracts(# The common requests of ioctl: for any descriptor, terminals, disks and network interfaces.
version 1

define FIONBIO = 0x5421
define FIOASYNC = 0x5452
define FIOSETOWN = 0x8901
define SIOCSPGRP = 0x8902
define TIOCSPGRP = 0x5410
define TIOCMSET = 0x5418
define TIOCMBIS = 0x5416
define TIOCMBIC = 0x5417
define TIOCSETD = 0x5423
define TIOCSPTLCK = 0x40045431
define TIOCPKT = 0x5420
define BLKROSET = 0x125d
define FS_IOC_SETFLAGS = 0x40086602
define FIONREAD = 0x541b
define FIOGETOWN = 0x8903
define SIOCGPGRP = 0x8904
define SIOCATMARK = 0x8905
define TIOCOUTQ = 0x5411
define TIOCGPGRP = 0x540f
define TIOCGSID = 0x5429
define TIOCMGET = 0x5415
define TIOCGETD = 0x5424
define TIOCGPTN = 0x80045430
define BLKROGET = 0x125e
define BLKSSZGET = 0x1268
define BLKPBSZGET = 0x127b
define FS_IOC_GETFLAGS = 0x80086601
define RNDGETENTCNT = 0x80045200
define BLKGETSIZE = 0x1260
define BLKGETSIZE64 = 0x80081272
define TIOCSTI = 0x5412
define TIOCGWINSZ = 0x5413
define TIOCSWINSZ = 0x5414
define TCGETS = 0x5401
define TCSETS = 0x5402
define TCSETSF = 0x5404
define SIOCGIFNAME = 0x8910
define SIOCGIFCONF = 0x8912
define SIOCGIFFLAGS = 0x8913
define SIOCGIFADDR = 0x8915
define SIOCGIFDSTADDR = 0x8917
define SIOCGIFBRDADDR = 0x8919
define SIOCGIFNETMASK = 0x891b
define SIOCGIFMETRIC = 0x891d
define SIOCGIFMTU = 0x8921
define SIOCGIFHWADDR = 0x8927
define SIOCGIFINDEX = 0x8933
define SIOCGIFTXQLEN = 0x8942
define SIOCSIFFLAGS = 0x8914
define SIOCSIFADDR = 0x8916
define SIOCSIFDSTADDR = 0x8918
define SIOCSIFBRDADDR = 0x891a
define SIOCSIFNETMASK = 0x891c
define SIOCSIFMETRIC = 0x891e
define SIOCSIFMTU = 0x8922
define SIOCSIFHWADDR = 0x8924
define SIOCSIFTXQLEN = 0x8943
define TUNSETIFF = 0x400454ca
define sizeof.ifreq = 40
define IFNAMSIZ = 16
define ifconf.ifc_buf = 8

# The size that a request's number spells is often not the true one, so other requests are not checked.
define reads_interface(*request): reads_string(request, IFNAMSIZ - 1); peeks(request, sizeof.ifreq)
define before_ioctl(*argument, request):
  reads(argument, 4) if request == FIONBIO or request == FIOASYNC or request == FIOSETOWN or request == SIOCSPGRP or
    request == TIOCSPGRP or request == TIOCMSET or request == TIOCMBIS or request == TIOCMBIC or request == TIOCSETD or
    request == TIOCSPTLCK or request == TIOCPKT or request == BLKROSET or request == FS_IOC_SETFLAGS;
  reads(argument, 1) if request == TIOCSTI;
  reads_window_size(argument) if request == TIOCSWINSZ;
  reads_terminal_modes(argument) if request >= TCSETS and request <= TCSETSF;
  reads(argument + ifconf.ifc_buf, 8) if request == SIOCGIFCONF;
  reads(argument, 4) if request == SIOCGIFCONF and long(argument + ifconf.ifc_buf);
  reads(argument + IFNAMSIZ, 4) if request == SIOCGIFNAME or request == SIOCSIFMETRIC or request == SIOCSIFMTU or
    request == SIOCSIFTXQLEN;
  reads(argument + IFNAMSIZ, 2) if request == SIOCSIFFLAGS or request == SIOCSIFADDR or request == SIOCSIFDSTADDR or
    request == SIOCSIFBRDADDR or request == SIOCSIFNETMASK or request == SIOCSIFHWADDR or request == TUNSETIFF;
  reads_interface(argument) if request >= SIOCGIFFLAGS and request <= SIOCSIFMETRIC or request == SIOCGIFMTU or
    request == SIOCSIFMTU or request == SIOCGIFHWADDR or request == SIOCSIFHWADDR or request == SIOCGIFINDEX or
    request == SIOCGIFTXQLEN or request == SIOCSIFTXQLEN or request == TUNSETIFF

define after_ioctl(*argument, request):
  writes(argument, 4) if request == FIONREAD or request == FIOGETOWN or request == SIOCGPGRP or request == SIOCATMARK or
    request == TIOCOUTQ or request == TIOCGPGRP or request == TIOCGSID or request == TIOCMGET or request == TIOCGETD or
    request == TIOCGPTN or request == BLKROGET or request == BLKSSZGET or request == BLKPBSZGET or
    request == FS_IOC_GETFLAGS or request == RNDGETENTCNT or request == SIOCGIFCONF;
  writes(argument, 8) if request == BLKGETSIZE or request == BLKGETSIZE64 or request == TIOCGWINSZ;
  writes(argument, termios.c_cc + 19) if request == TCGETS;
  writes(long(argument + ifconf.ifc_buf), int(argument)) if request == SIOCGIFCONF;
  writes(argument, sizeof.ifreq) if request == SIOCGIFNAME or request == SIOCGIFFLAGS or request == SIOCGIFADDR or
    request == SIOCGIFDSTADDR or request == SIOCGIFBRDADDR or request == SIOCGIFNETMASK or request == SIOCGIFMETRIC or
    request == SIOCGIFMTU or request == SIOCGIFHWADDR or request == SIOCGIFINDEX or request == SIOCGIFTXQLEN

# The kernel takes the low half of the request.
ioctl(file, request, @argument): before_ioctl(argument, request & 0xffffffff);
  then after_ioctl(argument, request & 0xffffffff) if result >= 0
)contracts"
