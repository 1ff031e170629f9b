/* Updating the slots of a shared table on a device with 64-bit atomics. A maximum is complete after the first run. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

ANYCL_INLINE ulong claim(global ulong *slot, ulong key) {
#if ANYCL_WARPS
    const ulong held = *(volatile global ulong *)slot; /* a slot that is set never changes */
    return held ? held : atom_cmpxchg(slot, 0, key);
#else
    return atom_cmpxchg(slot, 0, key);
#endif
}

ANYCL_INLINE void add_to_slot(global ulong *slot, ulong value) { atom_add(slot, value); }
ANYCL_INLINE void start_maximum(global ulong *slot, ulong value) { atom_max(slot, value); }
ANYCL_INLINE void finish_maximum(global ulong *slot, ulong value) {}
