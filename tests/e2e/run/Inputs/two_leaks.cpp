// Two leaks that fingerprint v1 takes for one, in functions with long names.
#include <string>

void* volatile held;

void* xmalloc(unsigned long size) { return new char[size]; }
void load_settings(const std::string&) { held = xmalloc(10); }
void serve_request(const std::string&) { held = xmalloc(20); }

int main() {
  load_settings("");
  serve_request("");
  held = nullptr;
}
