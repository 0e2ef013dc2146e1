/** The one place that decides what is closed, late or expired. */
@NullMarked
package io.millrace.time;

import org.jspecify.annotations.NullMarked;
