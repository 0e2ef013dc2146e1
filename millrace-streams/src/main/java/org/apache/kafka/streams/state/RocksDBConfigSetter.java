package org.apache.kafka.streams.state;

import java.util.Map;
import org.rocksdb.Options;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Adjusts RocksDB's options. Set by {@code rocksdb.config.setter}. */
public interface RocksDBConfigSetter {
    Logger LOG = LoggerFactory.getLogger(RocksDBConfigSetter.class);

    /** Changes the options of a store before it opens. */
    void setConfig(String storeName, Options options, Map<String, Object> configs);

    /** Closes the native objects that {@link #setConfig} created, but not the options themselves. */
    void close(String storeName, Options options);
}
