/** Operators that Kafka Streams does not have: {@link io.millrace.api.Async}, {@link io.millrace.api.Timers}, {@link
 * io.millrace.api.Expiry} and {@link io.millrace.api.Distinct}. */
@NullMarked
package io.millrace.api;

import org.jspecify.annotations.NullMarked;
