/** Generated topologies that depend on event time, each with a plain computation of its results over a whole input. */
package io.millrace.simulation.flow;
