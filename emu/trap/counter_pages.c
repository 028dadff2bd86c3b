#include "emu/trap/counter_pages.h"

#include "base/time.h"
#include "emu/cpu/patcher.h"
#include "emu/kernel/counter_view.h"
#include "emu/trap/rings.h"

enum {
	/* Values of the "rdpmc" file. */
	ACCESS_NEVER = 0,
	ACCESS_ALWAYS = 2,

	/* An RDPMC that finds the page's times older than this has them rewritten. */
	OLDEST_TIMES_MS = 1,
};

/* An event that has a number for RDPMC. */
struct counter_page {
	uint32_t file;
	uint32_t number;
	bool is_offered; /* If not, the program reads a counter that it knows by heart. */
	bool is_in_writer;
	/* The program sees that the page has changed and reads again, which must then succeed. */
	bool awaits_retry;
	struct counter_view shown;
	uint64_t shown_at;
};

struct counter_pages {
	VEC(struct counter_page) all;
};

struct counter_pages *counter_pages_new(void)
{
	return xcalloc(1, sizeof(struct counter_pages));
}

void counter_pages_free(struct counter_pages *pages)
{
	free(pages->all.at);
	free(pages);
}

static struct open_event *event_of(const struct emulator *emulator, uint32_t file)
{
	const struct stand_in *stand_in = stand_ins_at(emulator->stand_ins, file);

	return stand_in ? kernel_find_event(emulator->kernel, stand_in->event_id) : NULL;
}

static struct counter_page *find_page(const struct emulator *emulator, uint32_t file)
{
	VEC_EACH(page, &emulator->counter_pages->all)
		if (page->file == file)
			return page;
	return NULL;
}

static struct counter_page *get_page(struct emulator *emulator, uint32_t file)
{
	const struct open_event *event = event_of(emulator, file);
	struct counter_page *known = find_page(emulator, file);
	AUTO_VEC struct numbers taken = { 0 };

	if (known)
		return known;
	VEC_EACH(page, &emulator->counter_pages->all) {
		const struct open_event *other = event_of(emulator, page->file);

		if (other && counters_may_meet(event, other))
			VEC_PUSH(&taken, (int32_t)page->number);
	}
	return VEC_PUSH(&emulator->counter_pages->all,
			(struct counter_page){ .file = file,
					       .number = counter_choose_number(event, &taken) });
}

void counter_pages_offer(struct emulator *emulator, uint32_t file)
{
	struct kernel *kernel = emulator->kernel;
	struct open_event *event = event_of(emulator, file);
	const struct counter_page *known = find_page(emulator, file);
	uint64_t reading;

	if (!event || (known && known->is_offered) || !kernel->can_fill_rings ||
	    !patcher_is_needed(kernel->state.machine) ||
	    counter_access(kernel, event) == ACCESS_NEVER)
		return;

	const pid_t thread =
		event->owner->state == TASK_ENDED ? event->owner->process : event->owner->id;

	emulator_unlock(emulator);

	const bool is_safe = patcher_covers_rdpmc(emulator->patcher, thread);

	emulator_lock(emulator);
	event = event_of(emulator, file);
	if (!event || !is_safe)
		return;

	struct counter_page *page = get_page(emulator, file);

	page->is_offered = true;
	page->shown = counter_look(kernel, event, page->number, &reading);
	page->shown_at = monotonic_ns();
}

void counter_pages_fill(const struct emulator *emulator, uint32_t file,
			struct perf_event_mmap_page *page)
{
	const struct counter_page *known = find_page(emulator, file);

	if (known && known->is_offered)
		counter_view_write(&known->shown, page);
}

void counter_pages_release(struct emulator *emulator, uint32_t file)
{
	struct counter_pages *pages = emulator->counter_pages;
	struct counter_page *page = find_page(emulator, file);

	if (!page)
		return;
	if (page->is_in_writer)
		rings_give_order(emulator,
				 (struct ring_order){ .kind = RING_DROP_COUNTER, .file = file });
	*page = pages->all.at[--pages->all.n];
}

static void show(struct emulator *emulator, struct counter_page *page, struct counter_view view)
{
	page->shown = view;
	page->shown_at = monotonic_ns();
	page->is_in_writer = true;
	rings_give_order(emulator, (struct ring_order){ .kind = RING_SHOW_COUNTER,
							.file = page->file,
							.counter = view });
}

/* Says whether it has given an order. */
static bool update_page(struct emulator *emulator, struct counter_page *page)
{
	struct open_event *event = event_of(emulator, page->file);
	uint64_t reading;

	/* While an event counts, the next RDPMC brings its page up to date. */
	if (!event || !page->is_offered ||
	    (page->shown.index && counter_is_active(emulator->kernel, event)))
		return false;

	const struct counter_view view =
		counter_look(emulator->kernel, event, page->number, &reading);

	if (view.index == page->shown.index && view.offset == page->shown.offset &&
	    view.time_enabled == page->shown.time_enabled)
		return false;
	show(emulator, page, view);
	return true;
}

void counter_pages_update(struct emulator *emulator)
{
	bool has_changed = false;

	VEC_EACH(page, &emulator->counter_pages->all)
		has_changed |= update_page(emulator, page);
	if (has_changed)
		rings_sync(emulator);
}

static struct counter_page *find_counter(const struct emulator *emulator, pid_t thread, int cpu,
					 uint32_t number)
{
	VEC_EACH(page, &emulator->counter_pages->all) {
		const struct open_event *event = event_of(emulator, page->file);

		if (page->number == number && event && counter_is_local(event, thread, cpu))
			return page;
	}
	return NULL;
}

static bool is_always_allowed(const struct machine_state *state)
{
	const struct pmu *pmu = machine_first_core_pmu(state->machine);

	return pmu && machine_state_of_pmu(state, pmu)->rdpmc == ACCESS_ALWAYS;
}

/*
 * A program need not look at a page before it reads a counter. This numbers the events that it
 * could mean, and says whether Linux would let it run the instruction.
 */
static bool number_unseen(struct emulator *emulator, pid_t thread, int cpu)
{
	const struct task *task = tasks_get(emulator->kernel->tasks, thread);
	const bool is_always = is_always_allowed(&emulator->kernel->state);
	bool has_mapping = false;

	for (uint32_t file = 0; task && file < stand_ins_end(emulator->stand_ins); file++) {
		const struct open_event *event = event_of(emulator, file);

		if (!event || counter_access(emulator->kernel, event) == ACCESS_NEVER)
			continue;
		if (event->owner->process == task->process)
			has_mapping |= stand_ins_at(emulator->stand_ins, file)->was_mapped;
	}
	for (uint32_t file = 0; file < stand_ins_end(emulator->stand_ins); file++) {
		const struct open_event *event = event_of(emulator, file);

		if ((is_always || has_mapping) && event && counter_is_local(event, thread, cpu) &&
		    counter_access(emulator->kernel, event) != ACCESS_NEVER)
			get_page(emulator, file);
	}
	return is_always || has_mapping;
}

static void read_counter(struct emulator *emulator, struct counter_page *page, uint64_t *ret)
{
	const struct counter_view view =
		counter_look(emulator->kernel, event_of(emulator, page->file), page->number, ret);
	const bool is_old = !page->awaits_retry &&
			    monotonic_ns() > page->shown_at + OLDEST_TIMES_MS * NS_PER_MS;

	page->awaits_retry = page->is_offered && (is_old || view.index != page->shown.index ||
						  view.offset != page->shown.offset);
	if (page->awaits_retry) {
		show(emulator, page, view);
		rings_sync(emulator);
	}
}

int counter_pages_read(struct emulator *emulator, pid_t thread, int cpu, uint32_t number,
		       uint64_t *ret)
{
	struct counter_page *page = find_counter(emulator, thread, cpu, number);

	if (!page) {
		rings_look_for(emulator, thread);
		if (!number_unseen(emulator, thread, cpu))
			return -EPERM;
		page = find_counter(emulator, thread, cpu, number);
	}
	*ret = 0;
	if (page)
		read_counter(emulator, page, ret);
	else
		notice_once(
			&emulator->host->notices,
			"RDPMC of counter %#x gives 0: no event of that thread has this counter",
			number);
	return 0;
}
