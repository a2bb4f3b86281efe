// expect: clean
// flags: -lz
// needs: zlib1g-dev
// Only the fields of a stream that zlib asks for are set, and the output comes a byte at a time.
#include <stdlib.h>
#include <zlib.h>

static z_stream* new_stream(void) {
  z_stream* stream = malloc(sizeof *stream);
  stream->zalloc = NULL;
  stream->zfree = NULL;
  return stream;
}

static unsigned pump(z_stream* stream, int (*step)(z_stream*), unsigned char* to) {
  for (int status = Z_OK; status != Z_STREAM_END; status = step(stream)) {
    stream->next_out = to + stream->total_out;
    stream->avail_out = 1;
  }
  return stream->total_out;
}

static int pack(z_stream* stream) { return deflate(stream, Z_FINISH); }
static int unpack(z_stream* stream) { return inflate(stream, Z_NO_FLUSH); }

int main(void) {
  unsigned char plain[300], packed[600], restored[400];
  for (int at = 0; at < 300; ++at) plain[at] = rand();
  z_stream* out = new_stream();
  deflateInit(out, 6);
  out->next_in = plain;
  out->avail_in = sizeof plain;
  pump(out, pack, packed);
  deflateEnd(out);

  z_stream* in = new_stream();
  inflateInit(in);
  in->next_in = packed;
  in->avail_in = sizeof packed;  // more than is set, but zlib stops at the stream's end
  const unsigned size = pump(in, unpack, restored);
  inflateEnd(in);
  for (unsigned at = 0; at < size; ++at) {
    if (restored[at] != plain[at]) abort();
  }
  free(in);
  free(out);
  return size != sizeof plain || deflate(NULL, Z_FINISH) != Z_STREAM_ERROR;
}
