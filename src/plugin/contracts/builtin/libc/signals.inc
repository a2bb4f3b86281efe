R"contracts(# The C library's signals.
version 1

sigemptyset | sigfillset | sigpending(*set): writes(set, sizeof.sigset_t)
sigaddset | sigdelset(*set, signal): changes(set, 8)
sigismember | sigisemptyset | sigsuspend(*set, _?): reads_signals(set)
sigandset | sigorset(*to, *left, *right): reads_signals(left); reads_signals(right); writes(to, sizeof.sigset_t)
sigprocmask | pthread_sigmask(how, *set, *previous): reads_signals(set);
  then writes(previous, sizeof.sigset_t) if result == 0
signalfd(file, *set, flags): reads_signals(set)
sigwait(*set, *signal): reads_signals(set); then writes(signal, 4) if result == 0
sigwaitinfo(*set, *information): reads_signals(set); then writes(information, sizeof.siginfo_t) if result > 0
sigtimedwait(*set, *information, *limit): reads_signals(set); reads(limit, sizeof.timespec);
  then writes(information, sizeof.siginfo_t) if result > 0

define sizeof.sigaction = 152
define sigaction.sa_mask = 8
define sigaction.sa_flags = 136
sigaction(signal, *action, *previous): reads(action, 8); reads_signals(action + sigaction.sa_mask);
  reads(action + sigaction.sa_flags, 4); then writes(previous, sizeof.sigaction) if result == 0

define SS_DISABLE = 2
define sizeof.stack_t = 24
define stack_t.ss_flags = 8
define stack_t.ss_size = 16
define reads_signal_stack(*stack): reads(stack + stack_t.ss_flags, 4);
  reads(stack, 8) if int(stack + stack_t.ss_flags) != SS_DISABLE;
  reads(stack + stack_t.ss_size, 8) if int(stack + stack_t.ss_flags) != SS_DISABLE
sigaltstack(*stack, *previous): reads_signal_stack(stack); then writes(previous, sizeof.stack_t) if result == 0
)contracts"
