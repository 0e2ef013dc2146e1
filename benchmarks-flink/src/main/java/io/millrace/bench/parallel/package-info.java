/** The look-up on Confluent's parallel consumer. */
@NullMarked
package io.millrace.bench.parallel;

import org.jspecify.annotations.NullMarked;
