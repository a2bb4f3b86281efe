// The first steps of a load whose inline check failed, in assembly.
//
// A thread that releases often comes here for most of its loads. Compiled from C++, these steps save eleven registers
// and take nearly twice the instructions. They are a copy of the plain cases of `renew_entry` and of
// `Thread::trace_small_access`, against which a unit test holds them. The names that it uses come from
// race/load_stub_layout.h.
#pragma once

// The body of a naked function for loads of `size` bytes. Each of the other four keeps the general registers. The stub
// jumps to `go_on` with a load that it cannot record, and to `heal` with one that has found poison. It calls
// `prepare_trace` inside the runtime and `run_signal` outside.
//
// %rdi is the address, %dh the bytes within the word, %r11 the Thread, and %xmm0 the lane's entry, which lies at %rcx.
// The frame's size is given anew each time, since the assembler's own count does not follow .cfi_restore_state.
// clang-format off
#define OMNISAN_LOAD_STUB(size, go_on, heal, prepare_trace, run_signal)                                               \
  asm("push %%rcx; .cfi_def_cfa_offset 16; .cfi_offset %%rcx, -16\n"                                                  \
      "push %%rdx; .cfi_def_cfa_offset 24; .cfi_offset %%rdx, -24\n"                                                  \
      "movabs %[flip], %%rax; xor %%rdi, %%rax\n"                                                                     \
      ".if %c[bytes] == 8\n"                                                                                          \
      "  test $7, %%dil; jnz .Lgo_on%=\n"                                                                             \
      "  mov %[identity] | 0xff00, %%rdx\n"                                                                           \
      ".else\n"                                                                                                       \
      "  mov %%edi, %%ecx; and $7, %%ecx\n"                                                                           \
      "  .if %c[bytes] > 1; cmp $8 - %c[bytes], %%ecx; ja .Lgo_on%=; .endif\n"                                        \
      "  mov $((1 << %c[bytes]) - 1) << 8, %%edx; shl %%cl, %%edx; or %[identity], %%rdx\n"                           \
      "  and $-8, %%rax\n"                                                                                            \
      ".endif\n"                                                                                                      \
      /* Compiled code cannot always tell which bytes are meant, and also comes here with a poisoned value. */        \
      "mov %%gs:(%%rax), %%rcx\n"                                                                                     \
      "mov __omnisan_thread@gottpoff(%%rip), %%r11\n"                                                                 \
      "mov %%fs:(%%r11), %%rax; xor %%rcx, %%rax; test %%rdx, %%rax; jz .Lallowed%=\n"                                \
      /* The bytes must be addressable, and the thread must have its lane. */                                         \
      "prefetcht0 (%%rdi)\n"                                                                                          \
      "mov %%fs:%c[thread](%%r11), %%r11; test %%r11, %%r11; jz .Lgo_on%=\n"                                          \
      "not %%cl; and %%ch, %%cl; test %%cl, %%dh; jnz .Lgo_on%=\n"                                                    \
      "test %%rcx, %c[lane_bit](%%r11); jz .Lno_lane%=\n"                                                             \
      "cmpb $0, %c[busy](%%r11); jne .Lgo_on%=\n"                                                                     \
      "movb $1, %c[busy](%%r11); cmpb $0, %c[paused](%%r11); jne .Lgive_up%=\n"                                       \
      "mov %%rdi, %%rcx; shr $12, %%rcx; mov %%ecx, %%eax\n"                                                          \
      "mov %c[lane_column](%%r11), %%rcx; mov (%%rcx, %%rax, 4), %%ecx; shl $13, %%rcx\n"                             \
      "movabs %[lane_pages], %%rax; add %%rax, %%rcx\n"                                                               \
      "mov %%edi, %%eax; and $0xff8, %%eax; lea (%%rcx, %%rax, 2), %%rcx\n"                                           \
      "movdqa (%%rcx), %%xmm0; movq %%xmm0, %%rax\n"                                                                  \
      "xor %c[owner](%%r11), %%rax; test %[identity], %%rax; jz .Lsame_epoch%=\n"                                     \
      /* An earlier epoch. The bytes that this load leaves out become the earlier generation. */                      \
      "test %[atomic], %%eax; jnz .Lgive_up%=\n"                                                                      \
      "rol $14, %%rax; test $0x3fff, %%eax; jnz .Lgive_up%=\n"                                                        \
      "movd 16(%%rsp), %%xmm1\n"                                                                                      \
      ".if %c[bytes] == 8\n"                                                                                          \
      "  mov $0xff00, %%eax\n"                                                                                        \
      ".else\n"                                                                                                       \
      "  shr $14, %%eax; mov %%dh, %%dl; not %%dl; and %%dl, %%al; and %%dl, %%ah; jz 1f\n"                           \
      "  test %%al, %%al; jnz .Lgive_up%=\n"                                                                          \
      "  mov %%ah, %%al; psllq $14, %%xmm0; psrlq $39, %%xmm0; pslldq $12, %%xmm0\n"                                  \
      "1: psrldq $12, %%xmm0; punpckldq %%xmm0, %%xmm1\n"                                                             \
      "  mov %%dh, %%ah; movzwl %%ax, %%eax\n"                                                                        \
      ".endif\n"                                                                                                      \
      "or %c[owner](%%r11), %%rax; movq %%rax, %%xmm0; punpcklqdq %%xmm1, %%xmm0\n"                                   \
      /* The event, behind its context if that has changed. */                                                        \
      ".Ltrace%=:\n"                                                                                                  \
      "mov __omnisan_thread@gottpoff(%%rip), %%rax; mov %%fs:%c[top](%%rax), %%rax; and $-2, %%rax\n"                 \
      "cmpq $0, -32(%%rax); jns .Lprepare%=\n"                                                                        \
      "mov -12(%%rax), %%edx; shl $37, %%rdx\n"                                                                       \
      "mov 16(%%rsp), %%rax; shr $10, %%rax; and $-32, %%rax; lea %c[context_tag](%%rdx, %%rax), %%rdx\n"             \
      "mov %c[next_event](%%r11), %%rax; cmp %c[last_start](%%r11), %%rax; jae .Lprepare%=\n"                         \
      "mov %%rdx, (%%rax); cmp %%rdx, %c[context](%%r11); mov %%rdx, %c[context](%%r11)\n"                            \
      "lea 8(%%rax), %%rdx; cmovne %%rdx, %%rax\n"                                                                    \
      "mov 16(%%rsp), %%rdx; shl $49, %%rdx; or %%rdi, %%rdx; rol $15, %%rdx; shl $5, %%rdx; or %[tag], %%rdx\n"      \
      "mov %%rdx, (%%rax); add $8, %%rax; mov %%rax, %c[next_event](%%r11)\n"                                         \
      ".Lstore%=:\n"                                                                                                  \
      "movdqa %%xmm0, (%%rcx)\n"                                                                                      \
      ".Lleave%=:\n"                                                                                                  \
      "movb $0, %c[busy](%%r11); cmpb $0, %c[signal_waiting](%%r11); jne .Lsignal%=\n"                                \
      ".Lallowed%=:\n"                                                                                                \
      "movabs %[flip], %%rax; xor %%rdi, %%rax\n"                                                                     \
      ".if %c[bytes] == 1; cmpb $0, %c[shadow](%%rax); .elseif %c[bytes] == 2; cmpw $0, %c[shadow](%%rax)\n"          \
      ".elseif %c[bytes] == 4; cmpl $0, %c[shadow](%%rax); .else; cmpq $0, %c[shadow](%%rax); .endif\n"               \
      ".cfi_remember_state\n"                                                                                         \
      "pop %%rdx; .cfi_def_cfa_offset 16; .cfi_restore %%rdx\n"                                                       \
      "pop %%rcx; .cfi_def_cfa_offset 8; .cfi_restore %%rcx\n"                                                        \
      "jne %P[heal_load]\n"                                                                                           \
      "ret\n"                                                                                                         \
      ".cfi_restore_state\n"                                                                                          \
      ".Lsame_epoch%=:\n"                                                                                             \
      "not %%eax; test %%ah, %%dh; jnz .Lmore_bytes%=\n"                                                              \
      "test %[settled], %%eax; jz .Lleave%=\n"                                                                        \
      "test $7 * %c[one_repeat], %%eax; jz .Lgive_up%=\n"                                                             \
      "mov %[one_repeat], %%eax; movd %%eax, %%xmm1; paddq %%xmm1, %%xmm0; jmp .Lstore%=\n"                           \
      ".Lmore_bytes%=:\n"                                                                                             \
      "movq %%xmm0, %%rax; or %%dh, %%ah; not %%dh; and %%dh, %%al\n"                                                 \
      "movq %%rax, %%xmm1; movsd %%xmm1, %%xmm0; jmp .Ltrace%=\n"                                                     \
      ".Lno_lane%=:\n"                                                                                                \
      "mov %%rdi, %%rcx; shr $12, %%rcx; mov %%ecx, %%ecx; movabs %[page_flags], %%rax\n"                             \
      "cmpb $0, (%%rax, %%rcx); je .Lgo_on%=\n"                                                                       \
      "subb $1, %c[constant_reads](%%r11); jnc .Lallowed%=\n"                                                         \
      "movb $0, %c[constant_reads](%%r11); jmp .Lgo_on%=\n"                                                           \
      ".Lprepare%=:\n"                                                                                                \
      "sub $24, %%rsp; .cfi_def_cfa_offset 48; movdqu %%xmm0, (%%rsp); mov %%r11, 16(%%rsp)\n"                        \
      "call %P[prepare]\n"                                                                                            \
      "movdqu (%%rsp), %%xmm0; mov 16(%%rsp), %%r11; add $24, %%rsp; .cfi_def_cfa_offset 24\n"                        \
      "jmp .Ltrace%=\n"                                                                                               \
      ".Lsignal%=:\n"                                                                                                 \
      "push %%rax; .cfi_def_cfa_offset 32; call %P[signal]; pop %%rax; .cfi_def_cfa_offset 24\n"                      \
      "jmp .Lallowed%=\n"                                                                                             \
      ".Lgive_up%=:\n"                                                                                                \
      "movb $0, %c[busy](%%r11)\n"                                                                                    \
      ".Lgo_on%=:\n"                                                                                                  \
      "pop %%rdx; .cfi_def_cfa_offset 16; .cfi_restore %%rdx\n"                                                       \
      "pop %%rcx; .cfi_def_cfa_offset 8; .cfi_restore %%rcx\n"                                                        \
      "jmp %P[next_step]"                                                                                             \
      :                                                                                                               \
      : [bytes] "i"(size), [tag] "i"(std::countr_zero(unsigned{size}) << 2), [flip] "i"(kPlaneFlip),                  \
        [shadow] "i"(kShadowSkew), [identity] "i"(HotWord::kOwnerBits | HotWord::kAtomicBit),                         \
        [atomic] "i"(HotWord::kAtomicBit), [settled] "i"(LaneEntry::kSettledBit),                                     \
        [one_repeat] "i"(LaneEntry::kOneRepeat), [lane_pages] "i"(LaneTable::kPages.begin),                           \
        [top] "i"(offsetof(ThreadBlock, top)), [thread] "i"(offsetof(ThreadBlock, thread)),                           \
        [busy] "i"(LoadStubLayout::kBusy), [paused] "i"(LoadStubLayout::kPaused),                                     \
        [signal_waiting] "i"(LoadStubLayout::kSignalWaiting), [owner] "i"(LoadStubLayout::kOwner),                    \
        [lane_bit] "i"(LoadStubLayout::kLaneBit), [lane_column] "i"(LoadStubLayout::kLaneColumn),                     \
        [next_event] "i"(LoadStubLayout::kNextEvent), [last_start] "i"(LoadStubLayout::kLastStart),                   \
        [context] "i"(LoadStubLayout::kContext), [context_tag] "i"(LoadStubLayout::kContextTag),                      \
        [page_flags] "i"(kPageFlags.begin), [constant_reads] "i"(LoadStubLayout::kConstantReads),                     \
        [next_step] "X"(go_on), [heal_load] "X"(heal), [prepare] "X"(prepare_trace), [signal] "X"(run_signal))
// clang-format on
