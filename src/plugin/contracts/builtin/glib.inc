R"contracts(version 1

# GLib. Reference counts, slices, thread pools and main loops reach into most of it, so what is not known to be
# simple synchronises.
g_mutex_lock | g_rw_lock_reader_lock | g_rw_lock_writer_lock | g_bit_lock | g_pointer_bit_lock(*lock, _?):
  then acquires(lock)
g_mutex_trylock | g_rw_lock_reader_trylock | g_rw_lock_writer_trylock | g_bit_trylock |
  g_pointer_bit_trylock(*lock, _?): then acquires(lock) if result
g_mutex_unlock | g_rw_lock_reader_unlock | g_rw_lock_writer_unlock | g_bit_unlock | g_pointer_bit_unlock(*lock, _?):
  releases(lock)
g_cond_wait | g_cond_wait_until(_, *lock, _?): releases(lock); then acquires(lock)
g_once_init_enter | g_once_init_enter_pointer(*place): then acquires(place)
g_once_init_leave | g_once_init_leave_pointer | g_once_impl(*place, _, _?): synchronizes_at(place)
g_async_queue_push* | g_async_queue_*pop* | g_async_queue_*lock(*queue, ...): synchronizes_at(queue)
g_slice_alloc | g_slice_alloc0(size): then renews(result, size)
g_malloc* | g_realloc* | g_try_malloc* | g_free | g_strdup* | g_strcmp0 | g_str_* | g_ascii_* | g_utf8_* | g_print* |
  g_snprintf | g_usleep | g_thread_yield | g_get_monotonic_time | g_get_real_time | g_cond_* | g_rec_mutex_*
g_*: synchronizes(glib)
)contracts"
