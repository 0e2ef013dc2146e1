package org.apache.kafka.streams.query;

/** The order of a query's results within one partition. */
public enum ResultOrder {
    ANY,
    ASCENDING,
    DESCENDING
}
