/**
 * Turns calls of the DSL into a graph. Generated names decide the names of stores and internal topics, so they, their
 * numbers and the order of nodes are exactly those of Kafka Streams.
 */
@NullMarked
package io.millrace.dsl;

import org.jspecify.annotations.NullMarked;
