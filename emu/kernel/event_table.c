/* The table of open events: finding one by a descriptor, and learning that it was closed. */
#include <string.h>

#include "emu/kernel/kernel.h"

enum {
	SWEEP_SIZE = 2
};

void helds_remove(struct helds *list, const struct held *held)
{
	for (size_t i = list->n; i--;)
		if (list->at[i] == held) {
			memmove(list->at + i, list->at + i + 1, (--list->n - i) * sizeof(void *));
			return;
		}
}

static bool is_host_clock(const struct held *held)
{
	return held->event.task == NO_TASK && !held->leader->is_clocked;
}

static void become_leader(struct kernel *kernel, struct held *held, int cpu)
{
	held->leader = held;
	VEC_PUSH(&held->members, held);
	domain_join(kernel, held, cpu);
}

void held_add(struct kernel *kernel, struct held *held, struct held *leader, int cpu)
{
	held->index = kernel->events.n;
	VEC_PUSH(&kernel->events, held);
	if (leader) {
		/* A first hardware event moves a group of software ones to its PMU. */
		const bool moves = pmu_is_hardware(held->event.pmu) &&
				   leader->domain->key.pmu != held->event.pmu;

		held->leader = leader;
		VEC_PUSH(&leader->members, held);
		if (moves) {
			domain_leave(kernel, leader);
			domain_join(kernel, leader, cpu);
		}
		domain_touch(kernel, leader->domain);
	} else {
		held->share = 1;
		become_leader(kernel, held, cpu);
	}
	kernel->host_clocks += is_host_clock(held);
}

static struct helds *seen_at(struct kernel *kernel, int number)
{
	while (kernel->by_number.n <= (size_t)number)
		VEC_PUSH(&kernel->by_number, (struct helds){ 0 });
	return &kernel->by_number.at[number];
}

void held_seen_at(struct kernel *kernel, struct held *held, pid_t thread, int number)
{
	const struct target *target = target_find(&kernel->targets, thread);

	held->owner = target ? target->lineage.process : thread;
	held->number = number;
	VEC_EACH(known, &held->numbers)
		if (*known == number)
			return;
	VEC_PUSH(&held->numbers, number);
	VEC_PUSH(seen_at(kernel, number), held);
}

struct held *held_identify(struct kernel *kernel, pid_t thread, int number, int *copy)
{
	if (number < 0 || (size_t)number >= kernel->by_number.n || !kernel->by_number.at[number].n)
		return NULL;

	const struct helds *candidates = &kernel->by_number.at[number];
	AUTO_FD int fd = target_copy_fd(&kernel->targets, thread, number);

	for (size_t i = candidates->n; fd >= 0 && i--;) {
		struct held *held = candidates->at[i];

		if (watch_is(&held->watch, fd)) {
			held_seen_at(kernel, held, thread, number);
			*copy = TAKE_FD(fd);
			return held;
		}
		held_reap(kernel, held);
	}
	return NULL;
}

int held_reach(struct kernel *kernel, const struct held *held)
{
	AUTO_FD int fd = target_copy_fd(&kernel->targets, held->owner, held->number);

	return fd >= 0 && watch_is(&held->watch, fd) ? TAKE_FD(fd) : -1;
}

/* An event that needed its leader can never count again. */
static bool needs_leader(const struct held *held)
{
	const struct subject subject = { .attr = &held->event.attr, .config = held->event.config };

	VEC_EACH(rule, &held->event.pmu->def->driver.rules[RULE_NEEDS])
		if (rule->needs_leader && match_holds(&rule->match, &subject))
			return true;
	return false;
}

static void break_up(struct kernel *kernel, struct held *leader)
{
	domain_leave(kernel, leader);
	for (size_t i = 1; i < leader->members.n; i++) {
		struct held *sibling = leader->members.at[i];

		sibling->share = leader->share;
		sibling->has_share = leader->has_share;
		sibling->streams = leader->streams;
		sibling->is_clocked = leader->is_clocked;
		sibling->is_parked = leader->is_parked;
		sibling->in_error = needs_leader(sibling);
		become_leader(kernel, sibling, leader->domain->cpu);
	}
}

static void release(struct kernel *kernel, struct held *held)
{
	watch_end(&kernel->watcher, &held->watch);
	free(held->numbers.at);
	free(held->members.at);
	free(held);
}

bool held_reap(struct kernel *kernel, struct held *held)
{
	if (watch_is_open(&held->watch))
		return false;
	kernel->host_clocks -= is_host_clock(held);
	if (held->leader == held) {
		break_up(kernel, held);
	} else {
		helds_remove(&held->leader->members, held);
		domain_touch(kernel, held->leader->domain);
	}
	VEC_EACH(number, &held->numbers)
		helds_remove(&kernel->by_number.at[*number], held);
	kernel->events.at[held->index] = kernel->events.at[--kernel->events.n];
	kernel->events.at[held->index]->index = held->index;
	release(kernel, held);
	return true;
}

void group_reap(struct kernel *kernel, const struct held *held)
{
	struct held *leader = held->leader;

	for (size_t i = leader->members.n; i--;)
		if (leader->members.at[i] != held)
			held_reap(kernel, leader->members.at[i]);
}

void held_sweep(struct kernel *kernel)
{
	for (int i = 0; i < SWEEP_SIZE && kernel->events.n; i++)
		held_reap(kernel, kernel->events.at[kernel->next_sweep++ % kernel->events.n]);
}

void helds_free(struct kernel *kernel)
{
	VEC_EACH(held, &kernel->events)
		release(kernel, *held);
	VEC_EACH(list, &kernel->by_number)
		free(list->at);
	free(kernel->events.at);
	free(kernel->by_number.at);
	watcher_free(&kernel->watcher);
}
