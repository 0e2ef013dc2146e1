/** Aggregation in fixed, sliding and session windows, emitted on each update or once a window has closed. */
@NullMarked
package io.millrace.operator.window;

import org.jspecify.annotations.NullMarked;
