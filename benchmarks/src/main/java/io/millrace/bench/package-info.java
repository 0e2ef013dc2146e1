/** Runs workloads on each engine in a fresh JVM, checks their results, and reports their speed. */
@NullMarked
package io.millrace.bench;

import org.jspecify.annotations.NullMarked;
