/** Millrace's own API for early results of windows. Start at {@link io.millrace.trigger.Triggers}. */
@NullMarked
package io.millrace.trigger;

import org.jspecify.annotations.NullMarked;
