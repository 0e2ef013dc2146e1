/** Lets an application decide which of its instances runs each task. */
package org.apache.kafka.streams.processor.assignment;
