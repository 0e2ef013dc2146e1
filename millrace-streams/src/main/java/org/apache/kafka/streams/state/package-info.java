/**
 * The kinds of state store, their suppliers and builders, and their read-only views. Start at
 * {@link org.apache.kafka.streams.state.Stores}.
 */
package org.apache.kafka.streams.state;
