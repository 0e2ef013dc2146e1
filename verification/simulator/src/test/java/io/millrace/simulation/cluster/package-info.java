/** A Kafka cluster and its clients in one thread, on a virtual clock. {@code ClusterContract} holds it to a real broker. */
package io.millrace.simulation.cluster;
