/** Runs one partition of a plan. A task has no thread, no client and no clock: it is fed records and the time. */
@NullMarked
package io.millrace.task;

import org.jspecify.annotations.NullMarked;
