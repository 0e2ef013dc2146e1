/** Defaults and bare names that frameworks link against. Not for applications. */
package org.apache.kafka.streams.processor.internals;
