R"contracts(# The C library's look-ups of users, groups, hosts and services, and network addresses as text.
version 1

# Each plain form returns a static entry, which its callers share. Each reentrant form may use all of its buffer.
define looks_up(*found, *buffer, size): writes(found, 8); writes(buffer, size)
define fills_entry(*found, size): writes(long(found), size)

define sizeof.passwd = 48
getpwnam(*name): reads_string(name); then writes(result, sizeof.passwd)
getpwuid | getpwent | fgetpwent(_?): then writes(result, sizeof.passwd)
getpwnam_r(*name, *entry, *buffer, size, *found): reads_string(name); looks_up(found, buffer, size);
  then fills_entry(found, sizeof.passwd) if result == 0
getpwuid_r | fgetpwent_r(_, *entry, *buffer, size, *found): looks_up(found, buffer, size);
  then fills_entry(found, sizeof.passwd) if result == 0
getpwent_r(*entry, *buffer, size, *found): looks_up(found, buffer, size);
  then fills_entry(found, sizeof.passwd) if result == 0

define sizeof.group = 32
getgrnam(*name): reads_string(name); then writes(result, sizeof.group)
getgrgid | getgrent | fgetgrent(_?): then writes(result, sizeof.group)
getgrnam_r(*name, *entry, *buffer, size, *found): reads_string(name); looks_up(found, buffer, size);
  then fills_entry(found, sizeof.group) if result == 0
getgrgid_r | fgetgrent_r(_, *entry, *buffer, size, *found): looks_up(found, buffer, size);
  then fills_entry(found, sizeof.group) if result == 0
getgrent_r(*entry, *buffer, size, *found): looks_up(found, buffer, size);
  then fills_entry(found, sizeof.group) if result == 0
getgrouplist(*user, group, *groups, *count): reads_string(user); changes(count, 4);
  then writes(groups, 4 * min(old(int(count)), int(count)))
initgroups(*user, group): reads_string(user)

getlogin(): then writes_string(result)
getlogin_r | __getlogin_r_chk(*to, size, _?): then writes_string(to) if result == 0
getusershell | setusershell | endusershell(): changes_state(getusershell)
crypt(*phrase, *setting): reads_string(phrase); reads_string(setting); changes_state(crypt)

define sizeof.utmp = 384
define utmp.ut_line = 8
define UT_LINESIZE = 32
getutent | getutxent(): then writes(result, sizeof.utmp)
getutid | getutxid(*key): reads(key, 2); then writes(result, sizeof.utmp)
getutline | getutxline(*key): reads_string(key + utmp.ut_line, UT_LINESIZE); then writes(result, sizeof.utmp)
pututline | pututxline(*entry): reads(entry, sizeof.utmp)

# The last parameter of the reentrant forms for hosts is set only if nothing is found.
define sizeof.hostent = 32
define finds_host(*found, *error): fills_entry(found, sizeof.hostent); writes(error, 4) if long(found) == 0
gethostbyname | gethostbyname2(*name, _?): reads_string(name); then writes(result, sizeof.hostent)
gethostbyaddr(*address, size, family): reads(address, size); then writes(result, sizeof.hostent)
gethostent(): then writes(result, sizeof.hostent)
gethostbyname_r(*name, *entry, *buffer, size, *found, *error): reads_string(name); looks_up(found, buffer, size);
  then finds_host(found, error)
gethostbyname2_r(*name, family, *entry, *buffer, size, *found, *error): reads_string(name);
  looks_up(found, buffer, size); then finds_host(found, error)
gethostbyaddr_r(*address, address_size, family, *entry, *buffer, size, *found, *error): reads(address, address_size);
  looks_up(found, buffer, size); then finds_host(found, error)
gethostent_r(*entry, *buffer, size, *found, *error): looks_up(found, buffer, size); then finds_host(found, error)

define sizeof.servent = 32
getservbyname(*name, *protocol): reads_string(name); reads_string(protocol); then writes(result, sizeof.servent)
getservbyport(port, *protocol): reads_string(protocol); then writes(result, sizeof.servent)
getservent(): then writes(result, sizeof.servent)
getservbyname_r(*name, *protocol, *entry, *buffer, size, *found): reads_string(name); reads_string(protocol);
  looks_up(found, buffer, size); then fills_entry(found, sizeof.servent) if result == 0
getservbyport_r(port, *protocol, *entry, *buffer, size, *found): reads_string(protocol); looks_up(found, buffer, size);
  then fills_entry(found, sizeof.servent) if result == 0
getservent_r(*entry, *buffer, size, *found): looks_up(found, buffer, size);
  then fills_entry(found, sizeof.servent) if result == 0

define sizeof.protoent = 24
getprotobyname(*name): reads_string(name); then writes(result, sizeof.protoent)
getprotobynumber | getprotoent(_?): then writes(result, sizeof.protoent)
getprotobyname_r(*name, *entry, *buffer, size, *found): reads_string(name); looks_up(found, buffer, size);
  then fills_entry(found, sizeof.protoent) if result == 0
getprotobynumber_r(number, *entry, *buffer, size, *found): looks_up(found, buffer, size);
  then fills_entry(found, sizeof.protoent) if result == 0
getprotoent_r(*entry, *buffer, size, *found): looks_up(found, buffer, size);
  then fills_entry(found, sizeof.protoent) if result == 0

define sizeof.netent = 24
getnetbyname(*name): reads_string(name); then writes(result, sizeof.netent)
getnetbyaddr | getnetent(_?, _?): then writes(result, sizeof.netent)

# Of the hints, only the flags, the family, the type and the protocol count.
define addrinfo.ai_addrlen = 16
getaddrinfo(*name, *service, *hints, *found): reads_string(name); reads_string(service);
  reads(hints, addrinfo.ai_addrlen); then writes(found, 8) if result == 0
getnameinfo(*address, size, *host, host_size, *service, service_size, flags):
  reads_host(address, size) if host and host_size; reads_port(address, size) if service and service_size;
  then writes_string(host, host_size) if result == 0; writes_string(service, service_size) if result == 0
gethostname | getdomainname | __gethostname_chk | __getdomainname_chk(*to, size, _?):
  then writes_string(to, size) if result == 0
getifaddrs(*list): then writes(list, 8) if result == 0
if_nametoindex(*name): reads_string(name, IFNAMSIZ)
if_indextoname(index, *to): then writes_string(result)

inet_aton(*text, *to): reads_string(text); then writes(to, 4) if result
inet_addr | inet_network(*text): reads_string(text)
inet_pton | __inet_pton_chk(family, *text, *to, _?): reads_string(text);
  then writes(to, 4 + 12 * (family == AF_INET6)) if result == 1
inet_ntop | __inet_ntop_chk(family, *address, *to, size, _?): reads(address, 4) if family == AF_INET;
  reads(address, 16) if family == AF_INET6; then writes_string(result)

# The longest address, with its colons, needs no terminator.
define ETH_ALEN = 6
ether_aton | ether_aton_r(*text, _?): reads_string(text, 3 * ETH_ALEN - 1); then writes(result, ETH_ALEN)
ether_ntoa | ether_ntoa_r(*address, _?): reads(address, ETH_ALEN); then writes_string(result)
ether_ntohost(*to, *address): reads(address, ETH_ALEN); then writes_string(to) if result == 0
ether_hostton(*name, *address): reads_string(name); then writes(address, ETH_ALEN) if result == 0
ether_line(*line, *address, *name): reads_string(line); then writes(address, ETH_ALEN) if result == 0;
  writes_string(name) if result == 0

# The resolver.
__b64_ntop(*from, from_size, *to, size): reads(from, from_size); then writes(to, result + 1)
__b64_pton(*text, *to, size): reads_string(text); then writes(to, result)
dn_comp | __dn_comp(*name, *to, size, _, _): reads_string(name); then writes(to, result)
dn_expand | __dn_expand(*message, *end, *from, *to, size): then reads(from, result); writes_string(to) if result >= 0
res_query | res_search | __res_query | __res_search(*name, class, type, *answer, size): reads_string(name);
  then writes(answer, min(result, size)) if result >= 0
)contracts"
