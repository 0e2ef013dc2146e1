/** Runs a topology on the caller's thread, over the task code of production and topics that are lists in memory. */
@NullMarked
package io.millrace.testing;

import org.jspecify.annotations.NullMarked;
