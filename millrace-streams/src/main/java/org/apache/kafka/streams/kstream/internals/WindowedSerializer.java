package org.apache.kafka.streams.kstream.internals;

import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.kstream.Windowed;

/** A serializer of windowed keys that can also leave the window out, so that all windows of a key share a partition. */
public interface WindowedSerializer<T> extends Serializer<Windowed<T>> {
    byte[] serializeBaseKey(String topic, Windowed<T> data);

    default byte[] serializeBaseKey(String topic, Headers headers, Windowed<T> data) {
        return serializeBaseKey(topic, data);
    }
}
