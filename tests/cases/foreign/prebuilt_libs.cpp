// expect: clean
// flags: -std=c++17 -lz -lzstd -lcrypto -lsqlite3
// Bug-free, deterministic exercise of prebuilt (uninstrumented) libraries.
// usage: prebuilt_libs [all|list|AREA]; scratch files go in a fresh directory under the cwd.
// Every byte a library produced is branched on (see mix), so any sanitizer report is false.
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <netdb.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <poll.h>
#include <pwd.h>
#include <sqlite3.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <future>
#include <iomanip>
#include <iostream>
#include <list>
#include <locale>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <regex>
#include <sstream>
#include <thread>
#include <unordered_map>
#include <vector>

namespace fs = std::filesystem;
using u8 = unsigned char;
#define CHECK(c)                                                   \
  do {                                                             \
    if (!(c)) {                                                    \
      fprintf(stderr, "CHECK failed line %d: %s\n", __LINE__, #c); \
      _exit(99);                                                   \
    }                                                              \
  } while (0)

static uint64_t g_sum = 1469598103934665603ull;
static volatile unsigned g_sink;
static char g_dir[] = "pl_XXXXXX";
// Inlined, so that each call site is a separate branch (and a separate report).
#define INLINE static inline __attribute__((always_inline))
INLINE void use(const void* p, size_t n) {
  for (size_t i = 0; i < n; i++)
    if (static_cast<const u8*>(p)[i] > 100) g_sink = 1;
}
INLINE void mix(const void* p, size_t n) {
  use(p, n);
  for (size_t i = 0; i < n; i++) g_sum = (g_sum ^ static_cast<const u8*>(p)[i]) * 1099511628211ull;
}
INLINE void mix(const std::string& s) { mix(s.data(), s.size()); }
INLINE void mixi(int64_t v) { mix(&v, sizeof v); }
static std::unique_ptr<u8[]> raw(size_t n) { return std::unique_ptr<u8[]>(new u8[n]); }  // not zeroed
static std::vector<u8> sample(size_t n) {
  std::vector<u8> v(n);
  for (size_t i = 0; i < n; i++) v[i] = u8('a' + (i * i / 97) % 23);
  return v;
}
static std::string scratch(const char* name) { return std::string(g_dir) + "/" + name; }

static void a_iostream() {
  std::ostringstream os;
  os << std::setw(9) << 42 << ' ' << std::fixed << std::setprecision(3) << 2.5 << ' ' << std::hex << 255
     << " a-word-longer-than-sso";
  mix(os.str());
  std::istringstream is(os.str());
  int a, h;
  double d;
  std::string w;
  CHECK(is >> a >> d >> std::hex >> h >> w);
  mixi(a);
  mixi(int64_t(d * 10));
  mixi(h);
  mix(w);
  std::cout << std::flush;
}
static void a_fstream() {
  {
    std::ofstream o(scratch("f.txt"));
    for (int i = 0; i < 200; i++) o << "line number " << i << " of the file\n";
  }
  std::ifstream in(scratch("f.txt"));
  for (std::string l; std::getline(in, l);) mix(l);
  in.clear();
  in.seekg(5);
  char b[64];
  CHECK(in.read(b, sizeof b));
  mix(b, sizeof b);
}
static void a_containers() {
  std::map<std::string, int> m;
  std::list<int> l;
  std::unordered_map<int, std::string> u;
  for (int i = 0; i < 100; i++) {
    m["key-" + std::to_string(i * 37 % 101)] = i;
    l.push_front(i * 7 % 31);
    u[i] = std::string(i, 'x');
  }
  m.erase(m.begin());
  l.sort();
  for (auto& kv : m) {
    mix(kv.first);
    mixi(kv.second);
  }
  for (int v : l) mixi(v);
  mix(u.at(50).replace(3, 4, "replacement").append("tail"));
}
static void a_filesystem() {
  fs::path r = scratch("tree");
  fs::create_directories(r / "a" / "b");
  {
    std::ofstream(r / "a" / "x.dat") << "12345";
  }
  fs::copy_file(r / "a" / "x.dat", r / "a" / "b" / "y.dat");
  std::vector<std::string> names;
  for (auto& e : fs::recursive_directory_iterator(r))
    names.push_back(e.path().lexically_relative(r).string() +
                    (e.is_regular_file() ? std::to_string(e.file_size()) : "/"));
  std::sort(names.begin(), names.end());
  for (auto& n : names) mix(n);
  std::error_code ec;
  (void)fs::file_size(r / "none", ec);
  mixi(ec.value());
  mix(ec.message());
  mixi(fs::remove_all(r));
}
static void a_regex() {
  std::regex re(R"((\w+)=([[:digit:]]+))", std::regex::icase);
  std::string s = "alpha=1, Beta=22, gamma=333";
  for (std::sregex_iterator it(s.begin(), s.end(), re), e; it != e; ++it) {
    mix((*it)[1].str());
    mix((*it)[2].str());
  }
  mix(std::regex_replace(s, re, "$2:$1"));
}
static void a_locale() {
  struct Punct : std::numpunct<char> {
    char do_thousands_sep() const override { return '_'; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::locale loc(std::locale("C.UTF-8"), new Punct);
  std::ostringstream os;
  os.imbue(loc);
  os << 123456789;
  mix(os.str());
  const char src[] = "gr\xc3\xbc\xc3\x9f";
  wchar_t w[16], *wn;
  const char* sn;
  std::mbstate_t st{};
  std::use_facet<std::codecvt<wchar_t, char, std::mbstate_t>>(loc).in(st, src, src + 6, sn, w, w + 16, wn);
  std::use_facet<std::ctype<wchar_t>>(loc).toupper(w, wn);
  mix(w, (wn - w) * sizeof *w);
}
static void a_threads() {
  std::mutex m;
  std::condition_variable cv;
  std::vector<std::string> q;
  bool done = false;
  std::thread t([&] {
    for (int i = 0; i < 100; i++) {
      std::lock_guard<std::mutex> g(m);
      q.push_back("work item number " + std::to_string(i));
      cv.notify_one();
    }
    std::lock_guard<std::mutex> g(m);
    done = true;
    cv.notify_one();
  });
  {
    std::unique_lock<std::mutex> g(m);
    while (!done) cv.wait_for(g, std::chrono::milliseconds(50));
  }
  t.join();
  for (auto& s : q) mix(s);
  auto sp = std::make_shared<std::string>(40, 'z');
  std::once_flag once;
  int n = 0;
  std::vector<std::future<size_t>> fu;
  for (int i = 0; i < 4; i++)
    fu.push_back(std::async(std::launch::async, [&, sp, i] {
      std::call_once(once, [&] { n = 7; });
      return sp->size() + n + i;
    }));
  sp.reset();
  for (auto& f : fu) mixi(f.get());
}
// The last owner of the exception frees it; the reference count lives inside libstdc++.so.
static void a_future_exc() {
  std::promise<int> p;
  auto f = p.get_future();
  std::thread t([p = std::move(p)]() mutable {
    p.set_exception(std::make_exception_ptr(std::runtime_error("failure carried across threads")));
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  });
  try {
    f.get();
  } catch (const std::exception& e) {
    mix(e.what());
  }
  t.join();
}
static void a_random() {
  std::random_device rd;
  unsigned v = rd();
  use(&v, sizeof v);
  std::mt19937 g(7);
  mixi(g());
}
static void a_exceptions() {
  try {
    (void)std::stoi("nope");
  } catch (const std::invalid_argument& e) {
    mix(e.what());
  }
  try {
    (void)std::vector<int>(2).at(5);
  } catch (const std::out_of_range& e) {
    mix(e.what());
  }
  try {
    try {
      throw std::system_error(ENOENT, std::generic_category(), "open");
    } catch (...) {
      std::throw_with_nested(std::runtime_error("outer"));
    }
  } catch (const std::exception& e) {
    try {
      std::rethrow_if_nested(e);
    } catch (const std::system_error& s) {
      mix(s.what());
      mixi(s.code().value());
    }
  }
}
static void a_zlib() {
  auto in = sample(50000);
  uLongf cn = compressBound(in.size());
  auto c = raw(cn), o = raw(in.size());
  CHECK(compress2(c.get(), &cn, in.data(), in.size(), 6) == Z_OK);
  use(c.get(), cn);
  z_stream z;
  z.zalloc = nullptr;
  z.zfree = nullptr;
  z.opaque = nullptr;
  z.next_in = c.get();
  z.avail_in = cn;
  CHECK(inflateInit(&z) == Z_OK);
  z.next_out = o.get();
  z.avail_out = in.size();
  CHECK(inflate(&z, Z_FINISH) == Z_STREAM_END);
  mix(o.get(), z.total_out);
  inflateEnd(&z);
}
static void a_zstd() {
  auto in = sample(2 << 20);
  size_t cap = ZSTD_compressBound(in.size());
  auto c = raw(cap), o = raw(in.size());
  ZSTD_CCtx* cx = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(cx, ZSTD_c_nbWorkers, 2);  // threads created inside the library
  ZSTD_CCtx_setParameter(cx, ZSTD_c_jobSize, 512 << 10);
  size_t cn = ZSTD_compress2(cx, c.get(), cap, in.data(), in.size());
  CHECK(!ZSTD_isError(cn));
  ZSTD_freeCCtx(cx);
  use(c.get(), cn);
  CHECK(ZSTD_decompress(o.get(), in.size(), c.get(), cn) == in.size());
  mix(o.get(), in.size());
}
static void a_openssl() {
  auto in = sample(1000);
  u8 key[EVP_MAX_MD_SIZE], iv[12], tag[16];
  unsigned kn;
  int n, k;
  CHECK(EVP_Digest(in.data(), in.size(), key, &kn, EVP_sha256(), nullptr));
  mix(key, kn);
  CHECK(RAND_bytes(iv, sizeof iv) == 1);
  use(iv, sizeof iv);
  auto c = raw(1016), o = raw(1016);
  EVP_CIPHER_CTX* x = EVP_CIPHER_CTX_new();
  CHECK(EVP_EncryptInit_ex(x, EVP_aes_256_gcm(), nullptr, key, iv));
  CHECK(EVP_EncryptUpdate(x, c.get(), &n, in.data(), 1000));
  CHECK(EVP_EncryptFinal_ex(x, c.get() + n, &k));
  CHECK(EVP_CIPHER_CTX_ctrl(x, EVP_CTRL_GCM_GET_TAG, 16, tag));
  use(tag, 16);
  use(c.get(), 1000);
  CHECK(EVP_DecryptInit_ex(x, EVP_aes_256_gcm(), nullptr, key, iv));
  CHECK(EVP_DecryptUpdate(x, o.get(), &n, c.get(), 1000));
  CHECK(EVP_CIPHER_CTX_ctrl(x, EVP_CTRL_GCM_SET_TAG, 16, tag));
  CHECK(EVP_DecryptFinal_ex(x, o.get() + n, &k) == 1);
  mix(o.get(), n + k);
  EVP_CIPHER_CTX_free(x);
}
static void a_openssl_mt() {
  u8 md[4][32];
  std::vector<std::thread> ts;
  for (int i = 0; i < 4; i++)
    ts.emplace_back([&md, i] {
      for (int r = 0; r < 50; r++) {
        u8 b[16];
        CHECK(RAND_bytes(b, 16) == 1);
        CHECK(EVP_Digest(&i, sizeof i, md[i], nullptr, EVP_sha256(), nullptr));
      }
    });
  for (auto& t : ts) t.join();
  mix(md, sizeof md);
}
static void a_sqlite() {
  sqlite3* db;
  CHECK(sqlite3_open(scratch("t.db").c_str(), &db) == SQLITE_OK);
  sqlite3_create_function(
      db, "twice", 1, SQLITE_UTF8, nullptr,
      [](sqlite3_context* c, int, sqlite3_value** v) { sqlite3_result_int(c, 2 * sqlite3_value_int(v[0])); }, nullptr,
      nullptr);
  CHECK(!sqlite3_exec(db, "pragma synchronous=off; create table t(k integer primary key, v text); begin", nullptr,
                      nullptr, nullptr));
  sqlite3_stmt* st;
  CHECK(!sqlite3_prepare_v2(db, "insert into t values(?, printf('row-%05d', ?1))", -1, &st, nullptr));
  for (int i = 0; i < 200; i++) {
    sqlite3_bind_int(st, 1, i);
    CHECK(sqlite3_step(st) == SQLITE_DONE);
    sqlite3_reset(st);
  }
  sqlite3_finalize(st);
  CHECK(!sqlite3_exec(
      db, "commit; select twice(k), v from t order by v desc",
      [](void*, int n, char** v, char**) {
        for (int i = 0; i < n; i++) mix(v[i]);
        return 0;
      },
      nullptr, nullptr));
  CHECK(!sqlite3_close(db));
}
static void a_sqlite_mt() {
  auto open = [] {
    sqlite3* db;
    CHECK(!sqlite3_open(scratch("w.db").c_str(), &db));
    sqlite3_busy_timeout(db, 60000);
    CHECK(!sqlite3_exec(db, "pragma synchronous=off", nullptr, nullptr, nullptr));
    return db;
  };
  sqlite3* db = open();
  CHECK(!sqlite3_exec(db, "pragma journal_mode=wal; create table t(v)", nullptr, nullptr, nullptr));
  std::vector<std::thread> ts;
  for (int i = 0; i < 3; i++)
    ts.emplace_back([&] {
      sqlite3* c = open();
      for (int r = 0; r < 60; r++)
        CHECK(!sqlite3_exec(c, "insert into t values(3); select count(*) from t", nullptr, nullptr, nullptr));
      sqlite3_close(c);
    });
  for (auto& t : ts) t.join();
  CHECK(!sqlite3_exec(
      db, "select sum(v) from t",
      [](void*, int, char** v, char**) {
        mix(v[0]);
        return 0;
      },
      nullptr, nullptr));
  sqlite3_close(db);
}
static void a_getaddrinfo() {
  addrinfo h{}, *r;
  h.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  h.ai_family = AF_INET;
  h.ai_socktype = SOCK_STREAM;
  CHECK(!getaddrinfo("127.0.0.1", "8080", &h, &r));
  char host[64], serv[16];
  CHECK(!getnameinfo(r->ai_addr, r->ai_addrlen, host, sizeof host, serv, sizeof serv, NI_NUMERICHOST | NI_NUMERICSERV));
  mix(host);
  mix(serv);
  mixi(r->ai_family);
  freeaddrinfo(r);
}
static void a_posix() {
  std::string d = scratch("d");
  CHECK(!mkdir(d.c_str(), 0700));
  int fd = open((d + "/f").c_str(), O_CREAT | O_WRONLY, 0600);
  CHECK(write(fd, "abc", 3) == 3);
  close(fd);
  struct stat st;
  CHECK(!stat((d + "/f").c_str(), &st));
  mixi(st.st_size);
  struct statx sx;
  if (!statx(AT_FDCWD, (d + "/f").c_str(), 0, STATX_SIZE, &sx)) CHECK(sx.stx_size == 3);
  DIR* dp = opendir(d.c_str());
  size_t total = 0;
  while (dirent* e = readdir(dp)) total += strlen(e->d_name);
  closedir(dp);
  mixi(total);
  int p[2], s[2], n;
  char b[16];
  CHECK(!pipe(p));
  CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, s));
  CHECK(write(p[1], "hello", 5) == 5);
  pollfd pf;
  pf.fd = p[0];
  pf.events = POLLIN;
  CHECK(poll(&pf, 1, 1000) == 1);
  mixi(pf.revents);
  CHECK(!ioctl(p[0], FIONREAD, &n));
  mixi(n);
  CHECK(read(p[0], b, sizeof b) == 5);
  mix(b, 5);
  int ep = epoll_create1(0);
  epoll_event ev{}, out[4];
  ev.events = EPOLLIN;
  ev.data.u64 = 9;
  CHECK(!epoll_ctl(ep, EPOLL_CTL_ADD, s[0], &ev));
  CHECK(send(s[1], "world", 5, 0) == 5);
  CHECK(epoll_wait(ep, out, 4, 1000) == 1);
  mixi(out[0].data.u64);
  CHECK(recv(s[0], b, sizeof b, 0) == 5);
  mix(b, 5);
  for (int f : {p[0], p[1], s[0], s[1], ep}) close(f);
}
static void a_qsort() {
  struct Rec {
    char tag;
    long key;
  } r[300];  // has padding
  for (int i = 0; i < 300; i++) {
    r[i].tag = char(i % 100);
    r[i].key = i * 7919 % 1009;
  }
  qsort(r, 300, sizeof *r, [](const void* a, const void* b) {
    long x = ((const Rec*)a)->key, y = ((const Rec*)b)->key;
    return x < y ? -1 : int(x > y);
  });
  for (auto& e : r) mixi(e.key + e.tag);
}
static void a_sscanf() {
  int a, n;
  double d;
  char w[16], *m;
  CHECK(sscanf("17 2.25 abc rest", "%d %lf %15[a-z] %ms%n", &a, &d, w, &m, &n) == 4);
  mixi(a);
  mixi(int64_t(d * 4));
  mix(w);
  mix(m);
  mixi(n);
  free(m);
}
static void a_strftime() {
  time_t t = 1000000000;
  tm v;
  char b[64];
  CHECK(gmtime_r(&t, &v));
  mix(b, strftime(b, sizeof b, "%F %T %a", &v));
  CHECK(localtime_r(&t, &v));
  use(&v.tm_hour, sizeof(int));
  use(v.tm_zone, strlen(v.tm_zone));
}
static void a_getpwuid() {
  passwd pw, *r;
  char b[4096];
  if (!getpwuid_r(getuid(), &pw, b, sizeof b, &r) && r) {
    use(r->pw_name, strlen(r->pw_name));
    use(r->pw_dir, strlen(r->pw_dir));
  }
}

int main(int argc, char** argv) {
#define A(n) {#n, a_##n}
  static const struct {
    const char* name;
    void (*fn)();
  } areas[] = {A(iostream), A(fstream),    A(containers), A(filesystem), A(regex),       A(locale),
               A(threads),  A(future_exc), A(random),     A(exceptions), A(zlib),        A(zstd),
               A(openssl),  A(openssl_mt), A(sqlite),     A(sqlite_mt),  A(getaddrinfo), A(posix),
               A(qsort),    A(sscanf),     A(strftime),   A(getpwuid)};
  const char* want = argc > 1 ? argv[1] : "all";
  if (!strcmp(want, "list")) {
    for (auto& a : areas) puts(a.name);
    return 0;
  }
  CHECK(mkdtemp(g_dir));
  int ran = 0;
  for (auto& a : areas)
    if (!strcmp(want, "all") || !strcmp(want, a.name)) {
      a.fn();
      ran++;
    }
  // Plain libc clean-up, so that it adds no reports to the area under test.
  char p[64];
  for (const char* f : {"f.txt", "t.db", "w.db", "d/f", "d", ""}) {
    snprintf(p, sizeof p, "%s/%s", g_dir, f);
    remove(p);
  }
  if (!ran) {
    fprintf(stderr, "unknown area %s\n", want);
    return 2;
  }
  printf("checksum %s %016llx\n", want, (unsigned long long)g_sum);
}
