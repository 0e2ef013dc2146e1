package org.apache.kafka.streams.query;

import org.apache.kafka.common.annotation.InterfaceStability;

/** Why one partition did not answer a query. */
@InterfaceStability.Evolving
public enum FailureReason {
    /** The store does not know this type of query. */
    UNKNOWN_QUERY_TYPE,
    /** The request demands a running active task, and this is not one. */
    NOT_ACTIVE,
    /** The store has not reached the request's position bound. */
    NOT_UP_TO_BOUND,
    /** This instance does not host the partition. */
    NOT_PRESENT,
    /** The store has no such partition. */
    DOES_NOT_EXIST,
    /** The store threw an exception. */
    STORE_EXCEPTION
}
