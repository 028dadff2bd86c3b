#include "emu/kernel/sample_read.h"

#include "emu/backing/host_event.h"
#include "emu/kernel/count.h"
#include "emu/kernel/host_request.h"

/* One member of the host's group. */
struct sample_member {
	struct backing *backing; /* NULL for the sampler itself. */
	uint64_t value;
	uint64_t growth; /* Since the sample before. */
};

struct sample_group {
	VEC(struct sample_member) members;
	uint64_t words[MAX_READ_SIZE / sizeof(uint64_t)];
};

struct sample_group *sample_group_new(void)
{
	struct sample_group *group = xcalloc(1, sizeof(*group));

	VEC_PUSH(&group->members, (struct sample_member){ 0 });
	return group;
}

void sample_group_free(struct sample_group *group)
{
	if (!group)
		return;
	VEC_EACH(member, &group->members)
		backing_free(member->backing);
	free(group->members.at);
	free(group);
}

int sample_group_add(struct sample_group *group, struct backing *sampler,
		     const struct open_event *member)
{
	struct backing *sibling;

	/* The same group on another of the machine's CPUs has added it. */
	if (member->position < group->members.n)
		return 0;

	const struct backing_request request = host_request_for_sibling(sampler, member);
	const int r = host_event_open(sampler->host, &request, &sibling);

	if (r < 0)
		return r;
	VEC_PUSH(&group->members, (struct sample_member){ .backing = sibling });
	return 0;
}

void sample_group_follow(struct sample_group *group, const struct open_event *member, uint64_t now)
{
	if (member->position > 0 && member->position < group->members.n)
		backing_set_running(group->members.at[member->position].backing,
				    member->state == EVENT_ON, now);
}

static uint64_t value_in_sample(const struct sample_group *group, const struct open_event *sampled,
				struct open_event *member, double share)
{
	const bool is_in_host_group = member == sampled || sampled == member->leader;
	const size_t position = member == sampled ? 0 : member->position;

	/* A sampling sibling is alone on the host, so the others' counts are taken a moment late.
	 */
	if (!is_in_host_group || position >= group->members.n || member->source.is_fixed) {
		count_settle(member, count_backing(member)->host->ops->now());
		return count_values(member).value;
	}
	if (member->count_mode != COUNT_FROM_SOURCE)
		return 0;

	const struct sample_member *of_host = &group->members.at[position];

	/* An inherited event's samples give each thread's own count. */
	if (member->spec.attr.perf.inherit)
		return count_round(count_scale(member, (long double)of_host->value * share));
	/* What grew before a sample that went to another CPU's event is that one's. */
	member->sampled_count += count_scale(member, (long double)of_host->growth);
	return count_round(member->sampled_count);
}

void sample_group_translate(struct sample_group *group, uint64_t host_format,
			    struct open_event *event, double share, struct record_fields *fields)
{
	const size_t host_members = read_format_members(host_format, fields->read);

	for (size_t i = 0; i < MIN(host_members, group->members.n); i++) {
		struct sample_member *member = &group->members.at[i];
		const uint64_t value = read_format_get(host_format, fields->read, i).value;

		member->growth = MAX(value, member->value) - member->value;
		member->value = value;
	}
	if (!event)
		return;

	const uint64_t format = event->spec.attr.perf.read_format;
	const struct event_list alone = { .at = &event, .n = 1 };
	const struct event_list *members =
		format & PERF_FORMAT_GROUP ? &event->leader->members : &alone;
	struct read_values values = read_format_get(host_format, fields->read, 0);

	values.running = count_round((long double)values.running * share);
	for (size_t i = 0; i < members->n; i++) {
		values.value = value_in_sample(group, event, members->at[i], share);
		values.id = members->at[i]->shown_id;
		read_format_put(format, group->words, i, members->n, &values);
	}
	fields->read = group->words;
	fields->read_words = read_size(format, members->n) / sizeof(uint64_t);
}
