R"contracts(version 1

# libstdc++: the nodes of std::map and std::set, which start with a colour, its padding and three links.
_ZSt18_Rb_tree_*crementP*St18_Rb_tree_node_base(*node): peeks(node, 32)
_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_(left, *node, *parent, *header): writes(node, 4);
  writes(node + 8, 24); writes(parent + 24 - 8 * left, 8)
_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_(*node, *header): peeks(node, 32); peeks(header, 32)
# The nodes of std::list, which start with the next and the previous.
_ZNSt8__detail15_List_node_base7_M_hookEPS0_(*node, *next): writes(node, 16); writes(next + 8, 8);
  writes(long(next + 8), 8)
_ZNSt8__detail15_List_node_base9_M_unhookEv(*node): reads(node, 16); writes(long(node) + 8, 8); writes(long(node + 8), 8)
_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_(*next, *first, *last): writes(next + 8, 8) if next != last;
  writes(first + 8, 8) if next != last; writes(last + 8, 8) if next != last
_ZNSt8__detail15_List_node_base10_M_reverseEv(*header): writes(header, 16)
_ZNSt8__detail15_List_node_base4swapERS0_S1_(*left, *right): reads(left, 16); reads(right, 16)
# std::hash of a string, and writing to a stream, which may be one that only copies.
_ZSt11_Hash_bytesPKvmm(*bytes, size, seed): reads(bytes, size)
_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l | _ZNSo5writeEPKcl(_, *text, size):
  peeks(text, size)
# The count of an exception's owners lies 128 bytes before it. The last owner runs the destructor.
_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv | _ZNSt15__exception_ptr13exception_ptrD*Ev(*owner):
  synchronizes_at(long(owner) - 128)
__cxa_end_catch(): synchronizes_at(caught_exception() - 128)
# promise::set_value_at_thread_exit. The state's status word is stored by the library.
_ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv(*task): releases_at_exit(long(task + 16) + 16)
)contracts"
