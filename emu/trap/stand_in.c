#include "emu/trap/stand_in.h"

#include "base/text.h"
#include "emu/trap/event_fs.h"

struct stand_ins {
	VEC(struct stand_in *) by_number;
	VEC(uint32_t) free_numbers;
	struct map by_event;
	struct map by_inode;
};

struct stand_ins *stand_ins_new(void)
{
	struct stand_ins *stand_ins = xcalloc(1, sizeof(*stand_ins));

	while (stand_ins->by_number.n < FIRST_EVENT_FILE)
		VEC_PUSH(&stand_ins->by_number, NULL);
	return stand_ins;
}

void stand_ins_free(struct stand_ins *stand_ins)
{
	free(stand_ins->by_number.at);
	free(stand_ins->free_numbers.at);
	map_free(&stand_ins->by_event);
	map_free(&stand_ins->by_inode);
	free(stand_ins);
}

struct stand_in *stand_ins_add(struct stand_ins *stand_ins)
{
	struct stand_in *stand_in = xcalloc(1, sizeof(*stand_in));

	/* The kernel still knows the file of an old number, which saves a look-up. */
	if (stand_ins->free_numbers.n > 0) {
		stand_in->number = stand_ins->free_numbers.at[--stand_ins->free_numbers.n];
	} else {
		stand_in->number = stand_ins_end(stand_ins);
		VEC_PUSH(&stand_ins->by_number, NULL);
	}
	stand_in->socket.fd = -1;
	stand_ins->by_number.at[stand_in->number] = stand_in;
	return stand_in;
}

void stand_ins_set_socket(struct stand_ins *stand_ins, struct stand_in *stand_in,
			  struct event_socket socket)
{
	stand_in->socket = socket;
	map_put_bytes(&stand_ins->by_inode, &stand_in->socket.inode, sizeof(socket.inode),
		      stand_in);
}

static void unbind(struct stand_ins *stand_ins, struct stand_in *stand_in)
{
	if (stand_in->event_id != 0)
		map_remove_bytes(&stand_ins->by_event, &stand_in->event_id,
				 sizeof(stand_in->event_id));
	stand_in->event_id = 0;
}

void stand_ins_bind(struct stand_ins *stand_ins, struct stand_in *stand_in, uint64_t event_id)
{
	struct stand_in *earlier = stand_ins_of_event(stand_ins, event_id);

	if (earlier)
		unbind(stand_ins, earlier);
	stand_in->event_id = event_id;
	map_put_bytes(&stand_ins->by_event, &stand_in->event_id, sizeof(event_id), stand_in);
}

void stand_ins_remove(struct stand_ins *stand_ins, struct stand_in *stand_in)
{
	unbind(stand_ins, stand_in);
	if (stand_in_is_socket(stand_in))
		map_remove_bytes(&stand_ins->by_inode, &stand_in->socket.inode,
				 sizeof(stand_in->socket.inode));
	close_fd(&stand_in->socket.fd);
	stand_ins->by_number.at[stand_in->number] = NULL;
	/* Otherwise the kernel remembers pages, or a size, that the next event must not get. */
	if (!stand_in->was_mapped && !stand_in->gave_end_of_file)
		VEC_PUSH(&stand_ins->free_numbers, stand_in->number);
	page_store_free(&stand_in->pages);
	free(stand_in);
}

struct stand_in *stand_ins_at(const struct stand_ins *stand_ins, uint64_t number)
{
	return number < stand_ins->by_number.n ? stand_ins->by_number.at[number] : NULL;
}

struct stand_in *stand_ins_of_event(const struct stand_ins *stand_ins, uint64_t event_id)
{
	return map_get_bytes(&stand_ins->by_event, &event_id, sizeof(event_id));
}

struct stand_in *stand_ins_of_link(const struct stand_ins *stand_ins, const char *link)
{
	const char *socket = startswith(link, "socket:[");

	if (socket) {
		const uint64_t inode = strtoull(socket, NULL, 10);

		return map_get_bytes(&stand_ins->by_inode, &inode, sizeof(inode));
	}
	return *link == '/' ? stand_ins_at(stand_ins, event_file_number(link + 1)) : NULL;
}

uint32_t stand_ins_end(const struct stand_ins *stand_ins)
{
	return (uint32_t)stand_ins->by_number.n;
}
