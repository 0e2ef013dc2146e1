/** A ready-made task assignor, which leaves tasks where their state is. */
package org.apache.kafka.streams.processor.assignment.assignors;
