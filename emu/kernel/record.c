#include "emu/kernel/record.h"

#include <string.h>

#include "emu/event/read_format.h"

/* Two 32-bit fields in one word, in the order of their addresses. */
union field_pair {
	uint64_t word;
	uint32_t halves[2];
};

static uint64_t pair_word(uint32_t first, uint32_t second)
{
	return (union field_pair){ .halves = { first, second } }.word;
}

static const uint64_t *take_task(const uint64_t *word, struct record_fields *ret)
{
	const union field_pair pair = { .word = *word };

	ret->pid = pair.halves[0];
	ret->tid = pair.halves[1];
	return word + 1;
}

static const uint64_t *take_cpu(const uint64_t *word, struct record_fields *ret)
{
	ret->cpu = (union field_pair){ .word = *word }.halves[0];
	return word + 1;
}

static void parse_sample(const union attr *attr, const uint64_t *word, const uint64_t *end,
			 struct record_fields *ret)
{
	const uint64_t type = attr->perf.sample_type;
	const uint64_t format = attr->perf.read_format;

	if (type & PERF_SAMPLE_IP)
		ret->ip = *word++;
	word = take_task(word, ret);
	if (type & PERF_SAMPLE_TIME)
		ret->time = *word++;
	if (type & PERF_SAMPLE_ADDR)
		ret->addr = *word++;
	word = take_cpu(word, ret);
	if (type & PERF_SAMPLE_PERIOD)
		ret->period = *word++;
	if (type & PERF_SAMPLE_READ) {
		ret->read = word;
		ret->read_words =
			read_size(format, read_format_members(format, word)) / sizeof(*word);
		word += ret->read_words;
	}
	ret->rest = word;
	ret->rest_words = (size_t)(end - word);
}

void record_parse(const union attr *attr, const union record_space *record,
		  struct record_fields *ret)
{
	const uint64_t *body = record->words + 1;
	const uint64_t *end = record->words + record->header.size / sizeof(uint64_t);

	*ret = (struct record_fields){ 0 };
	if (record->header.type == PERF_RECORD_SAMPLE) {
		parse_sample(attr, body, end, ret);
		return;
	}
	take_cpu(--end, ret);
	if (attr->perf.sample_type & PERF_SAMPLE_TIME)
		ret->time = *--end;
	take_task(--end, ret);
	ret->rest = body;
	ret->rest_words = (size_t)(end - body);
}

/* A sample and a sample_id have these in the same order. */
static uint64_t *put_event_and_cpu(uint64_t type, const struct record_fields *fields,
				   uint64_t *word)
{
	if (type & PERF_SAMPLE_ID)
		*word++ = fields->id;
	if (type & PERF_SAMPLE_STREAM_ID)
		*word++ = fields->id;
	if (type & PERF_SAMPLE_CPU)
		*word++ = pair_word(fields->cpu, 0);
	return word;
}

static uint64_t *put_task_and_time(uint64_t type, const struct record_fields *fields,
				   uint64_t *word)
{
	if (type & PERF_SAMPLE_TID)
		*word++ = pair_word(fields->pid, fields->tid);
	if (type & PERF_SAMPLE_TIME)
		*word++ = fields->time;
	return word;
}

size_t record_put_sample_id(const union attr *attr, const struct record_fields *fields,
			    uint64_t words[MAX_SAMPLE_ID_WORDS])
{
	const uint64_t type = attr->perf.sample_type;
	uint64_t *word = words;

	if (!attr->perf.sample_id_all)
		return 0;
	word = put_task_and_time(type, fields, word);
	word = put_event_and_cpu(type, fields, word);
	if (type & PERF_SAMPLE_IDENTIFIER)
		*word++ = fields->id;
	return (size_t)(word - words);
}

static uint64_t *put_words(uint64_t *word, const uint64_t *from, size_t count)
{
	memcpy(word, from, count * sizeof(*word));
	return word + count;
}

static uint64_t *put_sample(uint64_t type, const struct record_fields *fields, uint64_t *word)
{
	if (type & PERF_SAMPLE_IDENTIFIER)
		*word++ = fields->id;
	if (type & PERF_SAMPLE_IP)
		*word++ = fields->ip;
	word = put_task_and_time(type, fields, word);
	if (type & PERF_SAMPLE_ADDR)
		*word++ = fields->addr;
	word = put_event_and_cpu(type, fields, word);
	if (type & PERF_SAMPLE_PERIOD)
		*word++ = fields->period;
	if (type & PERF_SAMPLE_READ)
		word = put_words(word, fields->read, fields->read_words);
	return put_words(word, fields->rest, fields->rest_words);
}

bool record_build(const union attr *attr, const struct perf_event_header *header,
		  const struct record_fields *fields, union record_space *ret)
{
	const size_t most_fixed_words = 10;
	uint64_t *word = ret->words + 1;

	if (most_fixed_words + fields->read_words + fields->rest_words >= ARRAY_SIZE(ret->words))
		return false;
	if (header->type == PERF_RECORD_SAMPLE) {
		word = put_sample(attr->perf.sample_type, fields, word);
	} else {
		word = put_words(word, fields->rest, fields->rest_words);
		word += record_put_sample_id(attr, fields, word);
	}
	ret->header = *header;
	ret->header.size = (uint16_t)((size_t)(word - ret->words) * sizeof(*word));

	/* The host's own id is in the body of these. */
	if (header->type == PERF_RECORD_LOST)
		ret->words[1] = fields->id;
	if (header->type == PERF_RECORD_THROTTLE || header->type == PERF_RECORD_UNTHROTTLE) {
		ret->words[2] = fields->id;
		ret->words[3] = fields->id;
	}
	return true;
}

size_t record_task_ids(uint32_t type)
{
	switch (type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return 4;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_NAMESPACES:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return 2;
	default:
		return 0;
	}
}
