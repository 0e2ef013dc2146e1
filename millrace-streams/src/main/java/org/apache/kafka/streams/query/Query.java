package org.apache.kafka.streams.query;

/** A question for a store, whose answer has type {@code R}. Applications may define their own for their own stores. */
public interface Query<R> {}
