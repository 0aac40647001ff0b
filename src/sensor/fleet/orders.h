/* Takes consoles' commands.  A thread of its own checks each and does the work on the disk, so that the sensor's thread
 * only puts it into effect, between two packets.  A command is that of console/link/link.h, signed, with "sensor",
 * "serial" and "expires", and with "pattern" in place of an alert and "sizes" in place of a folder. */
#pragma once

#include "sensor/parts.h"

/* 'sensor->book' is loaded. */
struct fog_orders *fog_orders_start(struct fog_sensor *sensor);
/* Close the errands first. */
void fog_orders_stop(struct fog_orders *orders);

/* Queues a copy of a message that should have been signed with 'key', which is NULL if no console may command.  Any
 * thread may call it. */
void fog_orders_offer(struct fog_orders *orders, struct fog_span message, const char *key);
