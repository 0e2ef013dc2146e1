/** The graph of a topology, and its frozen form: sub-topologies, stores, topics and partition counts. */
@NullMarked
package io.millrace.plan;

import org.jspecify.annotations.NullMarked;
