package org.apache.kafka.streams.kstream;

/** Options that can name the processors, topics or stores of their operator. */
interface NamedOperation<T extends NamedOperation<T>> {
    T withName(String name);
}
