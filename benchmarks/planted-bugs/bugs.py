"""Bugs to plant in real programs. Each is an edit that takes effect where the variable PLANTED holds its name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Bug:
    name: str
    program: str
    arguments: str
    file: str
    edits: tuple[tuple[str, str], ...]  # a text that the file has once, and what replaces it; ON stands for the switch


BENCH = "--db=data --write_buffer_size=65536 --value_size=200 --compression_ratio=1"
IMPL = "db/db_impl.cc"
POOL = "src/threadpool.c"
ENCODER = "src/liblzma/common/stream_encoder_mt.c"

BUGS = [
    Bug("signal-after-close", "leveldb", f"{BENCH} --benchmarks=fillseq --num=400", IMPL, (
        ("  MaybeScheduleCompaction();\n  background_work_finished_signal_.SignalAll();",
         "  MaybeScheduleCompaction();\n  background_work_finished_signal_.SignalAll();\n"
         "  if (ON) { mutex_.Unlock(); mutex_.Lock(); }"),)),
    Bug("writer-misses-wakeup", "leveldb", f"{BENCH} --benchmarks=fillseq --num=1500", IMPL, (
        ('      Log(options_.info_log, "Current memtable full; waiting...\\n");',
         '      if (ON) mutex_.Unlock();\n      Log(options_.info_log, "Current memtable full; waiting...\\n");\n'
         "      if (ON) mutex_.Lock();"),)),
    Bug("worker-misses-job", "leveldb", f"{BENCH} --benchmarks=fillseq --num=1500", "util/env_posix.cc", (
        ("      background_work_cv_.Wait();",
         "      if (ON) { background_work_mutex_.Unlock(); background_work_mutex_.Lock(); }\n"
         "      background_work_cv_.Wait();"),)),
    Bug("follower-misses-turn", "leveldb", f"{BENCH} --benchmarks=fillseq --num=20 --threads=2", IMPL, (
        ("    w.cv.Wait();", "    if (ON) { mutex_.Unlock(); mutex_.Lock(); }\n    w.cv.Wait();"),)),
    Bug("log-number-outside-lock", "leveldb", f"{BENCH} --benchmarks=fillseq --num=700", IMPL, (
        ("  has_imm_.store(false, std::memory_order_release);",
         "  has_imm_.store(false, std::memory_order_release);\n"
         "    if (ON) { mutex_.Unlock(); volatile auto seen = logfile_number_; (void)seen; mutex_.Lock(); }"),)),
    Bug("pool-misses-exit", "libuv", "threadpool_queue_work_simple", POOL, (
        ("      idle_threads += 1;",
         "      if (ON) { uv_mutex_unlock(&mutex); uv_mutex_lock(&mutex); }\n      idle_threads += 1;"),)),
    Bug("job-taken-twice", "libuv", "threadpool_queue_work_simple", POOL, (
        ("    q = QUEUE_HEAD(&wq);\n    if (q == &exit_message) {",
         "    if (ON) { uv_mutex_unlock(&mutex); uv_mutex_lock(&mutex); }\n"
         "    q = QUEUE_HEAD(&wq);\n    if (q == &exit_message) {"),)),
    Bug("finished-before-size", "xz", "", ENCODER, (
        ("\t\t\t\tthr->outbuf->pos = out_pos;", "\t\t\t\tif (!ON) thr->outbuf->pos = out_pos;"),
        ("\t\t\tthr->coder->progress_out += out_pos;",
         "\t\t\tif (ON && state == THR_FINISH) {\n\t\t\t\tmythread_mutex_unlock(&thr->coder->mutex);\n"
         "\t\t\t\tmythread_mutex_lock(&thr->coder->mutex);\n\t\t\t\tthr->outbuf->pos = out_pos;\n\t\t\t}\n"
         "\t\t\tthr->coder->progress_out += out_pos;"))),
]
