/**
 * The one place that decides what is closed, late or expired.
 *
 * <p>{@link io.millrace.time.TimeFlow} is the plan. {@link io.millrace.time.TimeReporter} makes watermarks of the tasks'
 * commits. {@link io.millrace.time.Timekeeper} moves one task's {@link io.millrace.time.EventClock}s by them.
 */
@NullMarked
package io.millrace.time;

import org.jspecify.annotations.NullMarked;
