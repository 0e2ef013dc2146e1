/**
 * The kinds of window, and the few other DSL types that applications and libraries link against although Kafka
 * Streams does not call them public.
 */
package org.apache.kafka.streams.kstream.internals;
