/** Calls to other systems that overlap, and that no commit waits for. */
@NullMarked
package io.millrace.operator.async;

import org.jspecify.annotations.NullMarked;
