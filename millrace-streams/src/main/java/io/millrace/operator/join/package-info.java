/** The operators of every join, with the buffers and wire formats that they need. */
@NullMarked
package io.millrace.operator.join;

import org.jspecify.annotations.NullMarked;
