/** Measures how long output stops when an instance crashes, closes or joins. */
@NullMarked
package io.millrace.bench.recovery;

import org.jspecify.annotations.NullMarked;
