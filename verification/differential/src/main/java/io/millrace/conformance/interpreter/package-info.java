/**
 * Builds a scenario's topology and runs it under {@code TopologyTestDriver}. These classes are compiled against the
 * peer and loaded once for each engine. Keys and values are {@code Object}s that are compared as text, so that any
 * operator can follow any other.
 */
@NullMarked
package io.millrace.conformance.interpreter;

import org.jspecify.annotations.NullMarked;
