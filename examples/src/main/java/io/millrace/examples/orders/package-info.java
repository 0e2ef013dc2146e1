/** An order service on the operators that only Millrace has. */
@NullMarked
package io.millrace.examples.orders;

import org.jspecify.annotations.NullMarked;
