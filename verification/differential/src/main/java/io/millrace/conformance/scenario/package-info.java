/** Topologies and their inputs as plain data, and the seeded generator that makes them. Knows no engine. */
@NullMarked
package io.millrace.conformance.scenario;

import org.jspecify.annotations.NullMarked;
