/** Keeps stores' rows on the heap while they fit and in RocksDB when they do not, and encodes their changelogs. */
@NullMarked
package io.millrace.state.tier;

import org.jspecify.annotations.NullMarked;
