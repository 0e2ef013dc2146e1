package org.apache.kafka.streams.kstream;

/** Makes the aggregate that a key starts from. If aggregates are mutable, return a new one each time. */
@FunctionalInterface
public interface Initializer<VAgg> {
    VAgg apply();
}
