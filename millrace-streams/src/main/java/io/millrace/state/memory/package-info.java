/** Keeps the rows of built-in stores on the heap while they fit, and decides when they go to disk. */
@NullMarked
package io.millrace.state.memory;

import org.jspecify.annotations.NullMarked;
