/** The console's only door into the runtime. Only {@link io.millrace.spi.Inspection} and {@link io.millrace.spi.Replicas} show record contents. */
@NullMarked
package io.millrace.spi;

import org.jspecify.annotations.NullMarked;
