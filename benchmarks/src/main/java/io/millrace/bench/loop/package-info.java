/** Workloads written by hand on plain clients, as a yardstick for the engines. */
@NullMarked
package io.millrace.bench.loop;

import org.jspecify.annotations.NullMarked;
