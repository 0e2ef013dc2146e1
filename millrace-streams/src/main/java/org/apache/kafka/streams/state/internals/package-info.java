/** The provider through which a queryable store type, built in or an application's own, finds a store's partitions. */
package org.apache.kafka.streams.state.internals;
