/* How the query's helper kernels share out `count` items: each work-group takes `span` of them, and its work-items take
 * turns. */
#define FOR_EACH_IN_SPAN(index, count, span)                                                                           \
    for (uint index = (uint)(anycl_group_id() * (span)) + anycl_item(),                                                \
              span_end = (uint)min((anycl_group_id() + 1) * (span), (ulong)(count));                                   \
         index < span_end; index += ANYCL_GROUP)
