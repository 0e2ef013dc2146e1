/** Workloads for Millrace's own operators, each beside what users of Kafka Streams write by hand. */
@NullMarked
package io.millrace.bench.operators;

import org.jspecify.annotations.NullMarked;
