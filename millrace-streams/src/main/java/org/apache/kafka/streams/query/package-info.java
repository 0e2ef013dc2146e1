/** Queries as objects that are put to each partition of a store, with their results and position bounds. */
package org.apache.kafka.streams.query;
