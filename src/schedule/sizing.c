/* Choosing how many workers a job gets and how large its chunks are. On a single device these depend only on the job
 * and the device, never on timing, so that float sums are the same on every run. */
#include "schedule/scheduler.h"
#include <math.h>

enum { KIB = 1 << 10, MIB = 1 << 20 };
/* With unified memory, the size of a chunk only decides how often progress is reported and cancellation is noticed.
 * Over a bus, a chunk must be large enough to hide the cost of its commands, yet small enough to keep the first upload
 * and the last download short, since nothing overlaps those. */
enum { UNIFIED_BYTES = 64 * MIB, DIRECT_BYTES = 16 * MIB, LEAST_BYTES = MIB };
enum { CHUNKS_PER_DIRECT_WORKER = 4, CHUNKS_PER_SHARED_JOB = 32, STAGING_ALIGNMENT = 64, PAGE_ITEMS = 4096 };
/* The work for each compute unit that makes a launch worthwhile, and the work that takes it about a tenth of a second.
 */
enum { LEAST_UNIT_WORK = 1 << 19, MOST_UNIT_WORK = 1 << 30 };

uint64_t anycl_job_item_bytes(const anycl_job *job, anycl_access access) {
    uint64_t bytes = access & ANYCL_READ ? job->own_item_bytes : 0;
    for (size_t i = 0; i < job->array_count; i++)
        if (job->arrays[i].access & access) bytes += job->arrays[i].item_bytes;
    return bytes;
}

static bool array_is_pinned(const anycl_job *job, size_t array, const anycl_member *member) {
    anycl_context *ctx = member->workers->ctx;
    if (!ctx) return false;
    pthread_mutex_lock(&ctx->lock);
    bool pinned = anycl_is_pinned(ctx, job->arrays[array].host, job->count * job->arrays[array].item_bytes);
    pthread_mutex_unlock(&ctx->lock);
    return pinned;
}

bool anycl_job_is_pinned(const anycl_job *job, const anycl_member *member) {
    for (size_t i = 0; i < job->array_count; i++)
        if (!array_is_pinned(job, i, member)) return false;
    return job->array_count > 0;
}

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most) {
    return anycl_min(anycl_max(value, least), most);
}

/* Large chunks are a multiple of PAGE_ITEMS, so that they start at a whole number of pages into each array. */
static uint64_t round_down(uint64_t items) { return items >= 4 * PAGE_ITEMS ? items / PAGE_ITEMS * PAGE_ITEMS : items; }
static uint64_t even_part(uint64_t items, uint64_t parts) {
    uint64_t part = anycl_divide_up(items, parts);
    return part >= 4 * PAGE_ITEMS ? round_down(part + PAGE_ITEMS - 1) : part;
}

/* All workers' chunks together take a third of the device at most, which leaves room for scratch memory. */
static uint64_t items_that_fit(const anycl_member *member, const anycl_job *job) {
    const anycl_traits *traits = &member->device->traits;
    uint64_t widest = job->array_count ? 1 : sizeof(uint64_t);
    for (size_t i = 0; i < job->array_count; i++) widest = anycl_max(widest, job->arrays[i].item_bytes);
    uint64_t held = anycl_max(1, anycl_job_item_bytes(job, ANYCL_READ_WRITE));
    return anycl_min(traits->max_alloc / widest, traits->global_mem / 3 / member->max_workers / held);
}

static uint64_t items_for_work(const anycl_member *member, const anycl_job *job, double unit_work) {
    uint32_t units = member->device ? member->device->units : 1;
    return (uint64_t)ceil(unit_work * units / job->item_work);
}

/* Chooses the workers and chunk sizes of a device across a bus. Returns the most items that staging memory can hold. */
static uint64_t size_for_bus(anycl_member *member, const anycl_job *job, uint64_t item_bytes) {
    enum { STAGING_OVERHEAD = ANYCL_READBACK_BYTES + ANYCL_MAX_ARRAYS * STAGING_ALIGNMENT };
    const anycl_scheduler *scheduler = member->scheduler;
    anycl_sizing *sizing = &member->sizing;
    uint64_t staging_limit = scheduler->context_options.pinned_limit / member->max_workers;
    uint64_t staging_items = staging_limit > STAGING_OVERHEAD ? (staging_limit - STAGING_OVERHEAD) / item_bytes : 0;
    bool staged = false;
    for (size_t i = 0; i < job->array_count && staging_items; i++)
        staged |= sizing->staged[i] = !array_is_pinned(job, i, member);
    if (staged) {
        sizing->least = LEAST_BYTES / item_bytes;
        sizing->most = clamp(even_part(job->count, sizing->workers), sizing->least, DIRECT_BYTES / item_bytes);
        return staging_items;
    }
    if (!scheduler->options.queues) sizing->workers = (uint32_t)anycl_min(sizing->workers, ANYCL_DIRECT_WORKERS);
    /* A job that moves its own data has a higher cost for each chunk, and the transfer rings that it uses need long
     * transfers to reach full speed. */
    uint64_t scale = job->array_count ? 1 : UNIFIED_BYTES / DIRECT_BYTES;
    sizing->least = scale * scale * LEAST_BYTES / item_bytes;
    sizing->most = clamp(even_part(job->count, (uint64_t)CHUNKS_PER_DIRECT_WORKER * sizing->workers), sizing->least,
                         scale * DIRECT_BYTES / item_bytes);
    return UINT64_MAX;
}

void anycl_size_job(anycl_member *member, const anycl_job *job) {
    anycl_sizing *sizing = &member->sizing;
    uint64_t item_bytes =
        anycl_max(1, anycl_max(anycl_job_item_bytes(job, ANYCL_READ), anycl_job_item_bytes(job, ANYCL_WRITE)));
    uint64_t limit = member->device ? items_that_fit(member, job) : UINT64_MAX, staging_items = UINT64_MAX;
    *sizing = (anycl_sizing){.workers = member->max_workers,
                             .least = items_for_work(member, job, LEAST_UNIT_WORK),
                             .most = UNIFIED_BYTES / item_bytes};
    bool over_bus = member->device && !member->device->traits.unified;
    if (over_bus) staging_items = size_for_bus(member, job, item_bytes);
    /* However long its items may take, a chunk has enough of them to fill the device. */
    uint64_t fills = member->device && member->device->traits.shape == ANYCL_SHAPE_GPU ? LEAST_BYTES : 64 * KIB;
    sizing->most = anycl_min(sizing->most, anycl_max(items_for_work(member, job, MOST_UNIT_WORK), fills / item_bytes));
    sizing->most = anycl_max(sizing->most, job->min_items);
    if (member->scheduler->options.chunk_bytes) sizing->most = member->scheduler->options.chunk_bytes / item_bytes;
    sizing->most = anycl_max(1, round_down(anycl_min(sizing->most, anycl_min(limit, staging_items))));
    sizing->least = clamp(anycl_max(sizing->least, job->min_items), 1, sizing->most);
    sizing->workers = (uint32_t)clamp(anycl_divide_up(job->count, sizing->most), 1, sizing->workers);
    /* Pinning memory costs more than it saves on a job of one small chunk. */
    if (!over_bus || !job->array_count || job->count <= sizing->least) return;
    sizing->staging_bytes = ANYCL_READBACK_BYTES;
    if (staging_items != UINT64_MAX)
        sizing->staging_bytes +=
            anycl_min(sizing->most, job->count) * item_bytes + job->array_count * STAGING_ALIGNMENT;
}

void anycl_sizing_shrink(anycl_sizing *sizing, uint64_t failed_count) {
    if (!sizing->planned_most) sizing->planned_most = sizing->most;
    sizing->most = clamp(failed_count / 2, 1, sizing->most);
    sizing->successes = 0;
}

void anycl_sizing_recover(anycl_sizing *sizing) {
    enum { SUCCESSES_BEFORE_GROWTH = 16 };
    if (!sizing->planned_most || ++sizing->successes < SUCCESSES_BEFORE_GROWTH) return;
    sizing->most = anycl_min(2 * sizing->most, sizing->planned_most);
    sizing->successes = 0;
}

bool anycl_member_can_use_help(const anycl_member *member, const anycl_job *job, double rate) {
    enum { SLOW_BUS_BYTES_PER_MS = 2000000 };
    uint64_t item_bytes = anycl_job_item_bytes(job, ANYCL_READ) + anycl_job_item_bytes(job, ANYCL_WRITE);
    return member->device->traits.unified || rate * (double)item_bytes < SLOW_BUS_BYTES_PER_MS;
}

double anycl_member_rate(const anycl_member *member, uint64_t chunks) {
    double rate = 0;
    for (size_t i = 0; member->working && i < member->sizing.workers; i++)
        if (member->workers[i].chunks_done >= chunks) rate += member->workers[i].rate;
    return rate;
}

/* When devices share a job, a worker takes half of what it could do before the job ends. Chunks therefore shrink
 * towards the end, and all workers finish at about the same time. */
static uint64_t shared_chunk(const anycl_worker *worker, const anycl_run *run, uint64_t remaining) {
    const anycl_member *member = worker->member;
    const anycl_scheduler *scheduler = member->scheduler;
    const anycl_sizing *sizing = &member->sizing;
    bool is_primary = member == run->primary, over_bus = !member->device->traits.unified;
    /* If items differ widely in cost, no chunk may be a large part of the job. Chunks that cross a bus are small
     * already. */
    uint64_t most = sizing->most;
    if (run->job->uneven && !over_bus) most = clamp(run->end / CHUNKS_PER_SHARED_JOB, sizing->least, most);
    if (!worker->chunks_done) return is_primary && over_bus ? most : sizing->least;
    double total_rate = 0;
    for (size_t i = 0; i < scheduler->device_count; i++) total_rate += anycl_member_rate(&scheduler->members[i], 1);
    double share = (double)remaining * worker->rate / total_rate;
    /* A secondary stops if even its smallest chunk would end after the others had finished the job. Its first chunk may
     * have included a build, so this is judged only after its second. */
    if (!is_primary && worker->chunks_done >= 2 &&
        (double)anycl_min(sizing->least, remaining) * (total_rate - worker->rate) > (double)remaining * worker->rate)
        return 0;
    return clamp(round_down(anycl_min((uint64_t)(share / 2), 4 * worker->last_count)), sizing->least, most);
}

uint64_t anycl_size_chunk(const anycl_worker *worker, const anycl_run *run) {
    uint64_t remaining = run->end - run->next;
    if (worker->member->sizing.planned_most && worker != worker->member->workers) return 0;
    bool adapts = run->shared && !worker->member->scheduler->options.chunk_bytes;
    uint64_t items = adapts && remaining ? shared_chunk(worker, run, remaining) : worker->member->sizing.most;
    uint64_t granularity = run->job->granularity;
    return anycl_min(remaining, granularity && items > granularity ? items - items % granularity : items);
}
