/** The stores that applications see: suppliers, builders, and typed keys and values over rows of bytes. */
@NullMarked
package io.millrace.state.typed;

import org.jspecify.annotations.NullMarked;
