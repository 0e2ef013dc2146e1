/** Holds a table's updates back until a time has passed or their window has closed. */
@NullMarked
package io.millrace.operator.suppress;

import org.jspecify.annotations.NullMarked;
