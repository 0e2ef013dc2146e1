/** The command line of {@code ./demo}. */
@NullMarked
package io.millrace.examples;

import org.jspecify.annotations.NullMarked;
