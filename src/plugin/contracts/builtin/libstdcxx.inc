R"contracts(version 1

# libstdc++: the nodes of std::map and std::set, which start with a colour, its padding and three links.
_ZSt18_Rb_tree_*crementP*St18_Rb_tree_node_base(*node): peeks(node, 32)
_ZSt29_Rb_tree_insert_and_rebalancebPSt18_Rb_tree_node_baseS0_RS_(left, *node, *parent, *header): writes(node, 4);
  writes(node + 8, 24); writes(parent + 24 - 8 * left, 8)
_ZSt28_Rb_tree_rebalance_for_erasePSt18_Rb_tree_node_baseRS_(*node, *header): peeks(node, 32); peeks(header, 32)
# The nodes of std::list, which start with the next and the previous.
_ZNSt8__detail15_List_node_base7_M_hookEPS0_(*node, *next): writes(node, 16); writes(next + 8, 8);
  writes(long(next + 8), 8)
_ZNSt8__detail15_List_node_base9_M_unhookEv(*node): reads(node, 16); writes(long(node) + 8, 8);
  writes(long(node + 8), 8)
_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_(*next, *first, *last): writes(next + 8, 8) if next != last;
  writes(first + 8, 8) if next != last; writes(last + 8, 8) if next != last
_ZNSt8__detail15_List_node_base10_M_reverseEv(*header): writes(header, 16)
_ZNSt8__detail15_List_node_base4swapERS0_S1_(*left, *right): reads(left, 16); reads(right, 16)
# std::hash of a string.
_ZSt11_Hash_bytesPKvmm(*bytes, size, seed): reads(bytes, size)
# Streams. One that is written to may only copy.
_ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l | _ZNSo5writeEPKcl(@stream, *text, size):
  changes_stream(stream); peeks(text, size)
_ZNSolsE* | _ZNSo9_M_insertI* | _ZNSo3putEc | _ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_ |
  _ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_* |
  _ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostreamIT_T0_ES7_* |
  _ZNSirsE* | _ZNSi10_M_extractI* | _ZNSi3getE* | _ZNSi7getlineE* | _ZNSi4readEPcl |
  _ZStrsIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_* |
  _ZSt7getlineIcSt11char_traitsIcESaIcEERSt13basic_istreamIT_T0_ES7_*(@stream, _?, _?, _?): changes_stream(stream)
# str() looks at the position of the buffer, which starts 8 bytes into an ostringstream and 24 into a stringstream.
_ZNK*St7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEE3strEv(_, *stream): peeks(stream + 48, 8)
_ZNK*St7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEE3strEv(_, *stream): peeks(stream + 64, 8)
# The count of an exception's owners lies 128 bytes before it. The last owner runs the destructor.
_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv | _ZNSt15__exception_ptr13exception_ptrD*Ev(*owner):
  synchronizes_at(long(owner) - 128)
__cxa_end_catch(): synchronizes_at(caught_exception() - 128)
# promise::set_value_at_thread_exit. The state's status word is stored by the library.
_ZNSt13__future_base13_State_baseV211_Make_ready6_M_setEv(*task): releases_at_exit(long(task + 16) + 16)
# From version 16 on, the load that ends atomic::wait, or the wait for a latch or barrier, is made by the library.
_ZNSt8__detail11__wait_implE* | _ZNSt8__detail17__wait_until_implE*(*atomic, _, _?): then acquires(atomic)
)contracts"
