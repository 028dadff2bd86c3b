#include "emu/trap/ring_orders.h"

#include <string.h>
#include <sys/socket.h>

static void drop_start(struct buf *buf, size_t size)
{
	if (size == 0)
		return;
	memmove(buf->data, buf->data + size, buf->size - size);
	buf_cut(buf, buf->size - size);
}

void ring_order_add(struct buf *orders, struct ring_order order,
		    const struct perf_event_header *record)
{
	order.size = sizeof(order);
	if (record)
		order.size += record->size;
	buf_add(orders, &order, sizeof(order));
	if (record)
		buf_add(orders, record, record->size);
}

void ring_orders_flush(struct ring_orders *orders)
{
	const ssize_t sent = send(orders->writer.socket, orders->unsent.data, orders->unsent.size,
				  MSG_DONTWAIT | MSG_NOSIGNAL);

	if (sent > 0)
		drop_start(&orders->unsent, (size_t)sent);
}

bool ring_orders_next_report(struct ring_orders *orders, struct ring_report *ret)
{
	while (orders->reports.size - orders->taken < sizeof(*ret)) {
		char bytes[4096];
		const ssize_t got = recv(orders->writer.socket, bytes, sizeof(bytes), MSG_DONTWAIT);

		if (got <= 0)
			return false;
		drop_start(&orders->reports, orders->taken);
		orders->taken = 0;
		buf_add(&orders->reports, bytes, (size_t)got);
	}
	memcpy(ret, orders->reports.data + orders->taken, sizeof(*ret));
	orders->taken += sizeof(*ret);
	return true;
}

void ring_orders_free(struct ring_orders *orders)
{
	helper_stop(&orders->writer);
	buf_free(&orders->unsent);
	buf_free(&orders->reports);
}
