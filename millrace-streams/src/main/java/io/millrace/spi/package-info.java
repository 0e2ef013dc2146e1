/** What a running instance shows of itself: plain values, which hold no record contents. */
@NullMarked
package io.millrace.spi;

import org.jspecify.annotations.NullMarked;
