/* pmufs's end of the ring writer. Nothing here waits, since the writer may be waiting for us. */
#pragma once

#include "base/buf.h"
#include "emu/trap/helper.h"
#include "emu/trap/ring_writer.h"

/* All zero is empty. The writer must be started before the first flush. */
struct ring_orders {
	struct helper writer;
	struct buf unsent;
	struct buf reports; /* What has been read of them. */
	size_t taken;
};

/* Appends an order, and the @record that goes with it unless that is NULL. */
void ring_order_add(struct buf *orders, struct ring_order order,
		    const struct perf_event_header *record);

/* Sends as much as the socket takes. */
void ring_orders_flush(struct ring_orders *orders);
/* Says whether the writer had reported anything more. */
bool ring_orders_next_report(struct ring_orders *orders, struct ring_report *ret);
void ring_orders_free(struct ring_orders *orders);
