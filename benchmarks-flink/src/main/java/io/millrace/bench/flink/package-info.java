/** Workloads of the benchmark as Apache Flink jobs, on a cluster inside the measured JVM. */
@NullMarked
package io.millrace.bench.flink;

import org.jspecify.annotations.NullMarked;
