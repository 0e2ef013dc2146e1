package io.millrace.state;

import org.apache.kafka.streams.processor.StateStore;

/** A typed store of ours. Operators go past its typed methods, to serialize once and to wrap nothing. */
public interface RowBacked<K, V, R extends Rows<R>> extends StateStore {
    R rows();

    StoreCodec<K, V> codec();
}
