/** A replay of recorded flights: a join with a table, totals and daily windows. */
@NullMarked
package io.millrace.examples.flights;

import org.jspecify.annotations.NullMarked;
