/** Times what users reach other than by records through a topology: queries, global tables, triggers, tests and a start. */
@NullMarked
package io.millrace.bench.doors;

import org.jspecify.annotations.NullMarked;
