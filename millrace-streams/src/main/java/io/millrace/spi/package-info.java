/** The console's only door into the runtime. A status is made of plain values, which hold no record contents. */
@NullMarked
package io.millrace.spi;

import org.jspecify.annotations.NullMarked;
