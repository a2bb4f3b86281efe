R"contracts(# What the C library's threads, queues and semaphores read and write.
version 1

pthread_attr_getdetachstate | pthread_attr_getinheritsched | pthread_attr_getschedparam | pthread_attr_getschedpolicy |
  pthread_attr_getscope | pthread_mutexattr_get* | pthread_condattr_get* | pthread_rwlockattr_get* |
  pthread_barrierattr_get*(*attributes, *value): peeks(attributes, 4); writes(value, 4)
pthread_attr_getguardsize | pthread_attr_getstacksize(*attributes, *size): peeks(attributes, 4); writes(size, 8)
pthread_attr_getstack(*attributes, *stack, *size): peeks(attributes, 4); writes(stack, 8); writes(size, 8)
pthread_attr_getaffinity_np(*attributes, size, *set): then writes(set, size) if result == 0
pthread_getschedparam(thread, *policy, *priority): then writes(policy, 4) if result == 0;
  writes(priority, 4) if result == 0
pthread_setname_np(thread, *name): reads_string(name)
pthread_getname_np(thread, *to, size): then writes_string(to, size) if result == 0
pthread_setcancelstate | pthread_setcanceltype(value, *previous): then writes(previous, 4) if result == 0
pthread_key_create(*key, _): then writes(key, 4) if result == 0
pthread_join | pthread_tryjoin_np(thread, *value): then writes(value, 8) if result == 0
pthread_timedjoin_np(thread, *value, *limit): reads(limit, sizeof.timespec); then writes(value, 8) if result == 0

pthread_mutex_timedlock | pthread_rwlock_timedrdlock | pthread_rwlock_timedwrlock | sem_timedwait(*lock, *limit):
  reads(limit, sizeof.timespec)
pthread_mutex_clocklock | sem_clockwait(*lock, clock, *limit): reads(limit, sizeof.timespec)
pthread_cond_timedwait(*condition, *lock, *limit): reads(limit, sizeof.timespec)
pthread_cond_clockwait(*condition, *lock, clock, *limit): reads(limit, sizeof.timespec)
sem_getvalue(*semaphore, *value): then writes(value, 4) if result == 0
sem_open | sem_unlink | mq_open | mq_unlink(*name, ...): reads_string(name)

define sizeof.mq_attr = 64
mq_send | mq_timedsend(queue, *from, size, priority, _?): reads(from, size)
mq_receive | mq_timedreceive(queue, *to, size, *priority, _?): then writes(to, result);
  writes(priority, 4) if result >= 0
mq_getattr(queue, *attributes): then writes(attributes, sizeof.mq_attr) if result == 0

# System V. A message starts with its type, which its size does not count.
define IPC_STAT = 2
define SHM_STAT = 13
define sizeof.shmid_ds = 112
define sizeof.msqid_ds = 120
define sizeof.sembuf = 6
msgsnd(queue, *message, size, flags): reads(message, 8 + size)
msgrcv(queue, *message, size, type, flags): then writes(message, 8 + result) if result >= 0
msgctl(queue, command, @status): then writes(status, sizeof.msqid_ds) if command == IPC_STAT and result == 0
shmctl(segment, command, @status):
  then writes(status, sizeof.shmid_ds) if (command == IPC_STAT or command == SHM_STAT) and result >= 0
semop | semtimedop(set, *operations, count, _?): reads(operations, sizeof.sembuf * count)
)contracts"
