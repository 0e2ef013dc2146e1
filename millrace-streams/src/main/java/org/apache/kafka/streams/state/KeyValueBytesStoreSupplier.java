package org.apache.kafka.streams.state;

import org.apache.kafka.common.utils.Bytes;

/** Creates key-value stores of bytes. */
public interface KeyValueBytesStoreSupplier extends StoreSupplier<KeyValueStore<Bytes, byte[]>> {}
