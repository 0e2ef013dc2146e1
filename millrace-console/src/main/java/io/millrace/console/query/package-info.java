/** Routed queries: finds the copies of a store's partitions, reads them, and merges what they hold. */
@NullMarked
package io.millrace.console.query;

import org.jspecify.annotations.NullMarked;
